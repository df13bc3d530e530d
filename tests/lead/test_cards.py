"""What a row shows besides itself."""

from pathlib import Path

from harness.inputs import mix_row, write_mix
from tests.support import dataset, items, visit_rows, write_csv
from workspace import api
from workspace.home import Home
from workspace.lead import desk
from workspace.lead.messages import Request
from workspace.lead.snapshots import Snapshots
from workspace.model import Reading
from workspace.signals.stored import INTERNAL, REASONING


def test_a_leak_is_beside_its_benchmark_row_for_those_who_may_see_that_and_opens_to_a_models_reasoning():
    api.push("visit-bench", write_csv("bench.csv", visit_rows(2)), vectors=False)
    row = mix_row(Path("1.jpg").read_bytes(), "Instruction 1?", "A good answer.", "A poor one.")
    api.push("vision-mix", write_mix(Path("mix.parquet"), [row]), vectors=False)
    (item,) = items("vision-mix")
    dataset("vision-mix").signals.extend(REASONING + "a-judge", INTERNAL, [Reading(item.id, "flipped", "Both <b>do.")])

    def shown(view, *visible):
        request = Request("vision-mix", view, {"item": item.id}, visible=["vision-mix", *visible])
        return desk.answer(Snapshots(Home()), request).html

    for view in ("rows", "row"):
        assert shown(view, "visit-bench").count("<img") == 2
        assert all(words in shown(view, "visit-bench") for words in ("Its match in visit-bench", "Prediction 1."))
        assert (shown(view).count("<img"), "Prediction 1." in shown(view)) == (1, False)
    assert all(words in shown("row") for words in ("The reasoning of a-judge", "Both &lt;b&gt;do.", "benchmark-leak"))
