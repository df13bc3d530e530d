"""Which signals run, and what they are checked against."""

from dataclasses import replace
from pathlib import Path

from harness.inputs import mix_row, write_mix
from tests.support import dataset, exported, items, mix_file, own_settings, reasons, run, visit_rows, write_csv
from workspace import api
from workspace.signals import SIGNALS
from workspace.signals import run as running


def test_a_new_version_of_a_signal_runs_it_and_only_it(monkeypatch):
    api.push("vision-mix", mix_file(3), vectors=False)
    ran = []

    def watched(signal):
        find = "of_item" if signal.of_item else "of_dataset"
        version = signal.version + (signal.name == "empty-answer")
        return replace(signal, version=version, **{find: lambda subject: ran.append(signal.name) or []})

    monkeypatch.setattr(running, "SIGNALS", list(map(watched, SIGNALS)))
    for _ in range(2):
        exported("vision-mix")
    assert ran == ["empty-answer"] * 3


def showing(content):
    api.push("vision-mix", write_mix(Path("a.parquet"), [mix_row(content, "Q", "A.", "B.")]), vectors=False)


def test_the_sample_is_no_benchmark_for_real_data():
    api.push_sample(vectors=False)
    showing(dataset("visit-bench-sample").images.path(items("visit-bench-sample")[0].pictures[0].sha).read_bytes())
    assert "nothing to check against" in run("export", "vision-mix", "out")
    assert exported("vision-mix")[1] == []


def test_being_a_benchmark_is_a_setting():
    source = write_csv("rows.csv", visit_rows(1))
    api.push(api.init("visit-bench", "own.yaml")[0], source, vectors=False)
    showing(Path("0.jpg").read_bytes())
    assert exported("vision-mix")[1] == []
    held_out = own_settings("vision-mix", lambda settings: settings.update(benchmark=True))
    api.push(held_out, "a.parquet", vectors=False)
    assert [reasons(exported(name)[1]) for name in ("vision-mix", "own", "mine")] == [*[{"benchmark-leak": 1}] * 2, {}]


def test_the_card_says_when_a_benchmark_was_cut_off():
    source = write_csv("rows.csv", visit_rows(3))
    api.push("visit-bench", source, limit=2, vectors=False)
    showing(Path("2.jpg").read_bytes())
    assert "Warning: Checked for benchmark leaks" in run("export", "vision-mix", "out")
    assert "only 2 of its items, since it was pushed with --limit" in Path("out/README.md").read_text()
    api.push("visit-bench", source, vectors=False)
    assert "--limit" not in (api.export("vision-mix", "whole").path / "README.md").read_text()
