"""The pass over a dataset of many parts, which other processes share."""

from pathlib import Path

from harness.inputs import encoded, mix_row, scene, write_mix
from tests.support import exported
from workspace import api
from workspace.enrich import processes
from workspace.intake import rows
from workspace.sources import arrow


def test_other_processes_find_what_this_one_does(monkeypatch):
    faults = [
        lambda n: mix_row(b"no image %d" % n, f"Broken {n}?", "A.", "B."),
        lambda n: mix_row(encoded(scene(n)), f"Same {n}?", "A.", "A."),
        lambda n: mix_row(encoded(scene(n)), f"Empty {n}?", "A.", " "),
        lambda n: mix_row(encoded(scene(n)), f"Fine {n}?", "A.", "B."),
        lambda n: mix_row(encoded(scene(n - 1)), f"FINE {n - 1}?", "A.", "B."),
    ]
    source = write_mix(Path("mix.parquet"), [faults[number % 5](number) for number in range(200)])
    in_one_part = api.push("vision-mix", source, name="one", vectors=False)

    monkeypatch.setattr(arrow, "BATCH_ROWS", 2)
    monkeypatch.setattr(rows, "PART_ROWS", 2)
    start, started = processes._start, []
    monkeypatch.setattr(processes, "_start", lambda: started.append(1) or start())
    monkeypatch.setattr("workspace.signals.each_item.usable_cores", lambda: 2)
    in_many = api.push("vision-mix", source, name="many", vectors=False)

    assert started
    reasons = ("image-broken", "identical-answers", "empty-answer", "near-duplicate")
    assert in_many.findings == in_one_part.findings == dict.fromkeys(reasons, 40)
    assert exported("many")[1] == exported("one")[1]
