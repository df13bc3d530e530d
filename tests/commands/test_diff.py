"""`diff`, and what a card records of how its export was made."""

import json
import shlex
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard
from hypothesis import given
from hypothesis import strategies as st

from harness.annotator import Annotator
from tests.support import (
    ROOT,
    answer,
    arena_row,
    items,
    mix_file,
    other_side,
    own_settings,
    pair_row,
    run,
    table,
    write_jsonl,
)
from workspace import api
from workspace.formats import FORMATS
from workspace.formats.cells import hashes

HOMES = ROOT / "tests" / "homes"


def ids(groups):
    return {reason: set(group.item_ids) for reason, group in groups.items()}


def made(folder):
    return DatasetCard.load(Path(folder, "README.md")).data.to_dict()["annotation_workspace"]


def pairs(count):
    return [pair_row(f"Question {n}?", f"Good {n}.", f"Bad {n * n}.", id=n, score=n) for n in range(count)]


def push(rows, settings="pairs"):
    api.push(settings, write_jsonl("rows.jsonl", rows), name="data", vectors=False)


def test_any_two_formats_show_what_people_changed():
    rewriting = own_settings("vision-mix", lambda settings: settings.update(rewrite=True))
    api.push(rewriting, mix_file(6), name="mix", vectors=False)
    for format in FORMATS:
        api.export("mix", f"old-{format}", format=format)
    confirmed, swapped, rewritten, tied, *_ = items("mix")
    said = [
        (confirmed, confirmed.labels),
        (swapped, {"preference": other_side(swapped)}),
        (rewritten, rewritten.labels | {"better-answer": "A far better answer."}),
        (tied, {"preference": "tie"}),
    ]
    answer("mix", [(item.id, 0, values) for item, values in said])
    for format in FORMATS:
        api.export("mix", f"new-{format}", format=format)
    for first in FORMATS:
        for second in FORMATS:
            assert api.diff(f"old-{first}", f"old-{second}").rows["unchanged"] == 6
            found = api.diff(f"old-{first}", f"new-{second}")
            assert found.rows == {"before": 6, "after": 5, "added": 0, "removed": 1, "changed": 3, "unchanged": 2}
            assert (ids(found.removed), ids(found.changed)) == (
                {"tie": {tied.id}},
                {"label": {swapped.id}, "text": {rewritten.id}, "review": {confirmed.id, swapped.id, rewritten.id}},
            )
            assert found.changed["label"].examples[0].detail == "preference: a → b"
            assert found.changed["text"].examples[0].detail == 'the source\'s text → "A far better answer."'
            assert found.removed["tie"].examples[0].prompt[:20] in tied.prompt
    assert ids(api.diff("new-trl", "old-hf").added) == {"tie": {tied.id}}


def test_a_new_version_of_the_source():
    rows = pairs(8)
    push(rows)
    api.export("data", "old")
    rows[0] |= {"chosen": rows[0]["rejected"], "rejected": rows[0]["chosen"]}
    rows[1]["chosen"] = "Good 1, and more."
    rows[2]["score"] = 99
    push([*rows[:7], pair_row("Brand new?", id=50, score=0)])
    api.export("data", "new")
    found = json.loads(run("diff", "old", "new", "--json"))
    shown = {
        (part, reason): (group["rows"], group["examples"][0]["prompt"], group["examples"][0]["detail"][-40:])
        for part in ("added", "removed", "changed")
        for reason, group in found[part].items()
    }
    assert shown.pop(("changed", "text"))[2].endswith('"Good 1." → "Good 1, and more."')
    assert shown.pop(("removed", "withdrawn"))[:2] == (1, "Question 7?")
    assert shown == {
        ("added", "new"): (1, "Brand new?", ""),
        ("changed", "label"): (1, "Question 0?", "preference: a → b"),
        ("changed", "other columns"): (1, "Question 2?", "score: 2 → 99"),
    }
    assert found["rows"] == {"before": 8, "after": 8, "added": 1, "removed": 1, "changed": 3, "unchanged": 4}
    assert {"sources.rows.jsonl.checksum", "items"} <= {one["name"] for one in found["inputs"]}


def test_an_arena_verdict_is_a_label():
    push([arena_row(), arena_row("Why?")], "arena")
    api.export("data", "old")
    first = items("data")[0]
    answer("data", [(first.id, person, {"preference": "tie"}) for person in (0, 1)])
    api.export("data", "new")
    assert api.diff("old", "new").changed["label"].examples[0].detail == "preference: a → tie"
    for folder in ("old", "new"):
        Path(folder, ".export-ledger.parquet").unlink()
    assert api.diff("old", "new").changed["label"].examples[0].detail == "winner: model_a → tie"


def test_it_prints_splits_options_and_an_export_with_no_rows():
    push(pairs(8))
    api.export("data", "old")
    push(pairs(8), own_settings("pairs", lambda s: s["checks"].update({"empty-answer": {"action": "keep"}})))
    api.export("data", "new", where="score<6", test_size=2)
    printed = run("diff", "old", "new")
    for line in (
        "From 8 rows to 6: 0 added, 2 removed, 2 changed, 4 unchanged.",
        "  2 filtered",
        "      train → test",
        "  options.where: none → score<6",
        "  options.test-size: none → 2",
    ):
        assert line in printed.splitlines()
    assert "settings.checks" in printed and "settings.columns" not in printed
    assert run("diff", "old", "old") == "From 8 rows to 8: 0 added, 0 removed, 0 changed, 8 unchanged.\n"
    api.export("data", "none", subset="reviewed")
    assert (api.diff("old", "none").removed["unreviewed"].rows, api.diff("none", "none").rows["after"]) == (8, 0)


def test_an_override_is_a_reason_and_an_input():
    push(pairs(3))
    api.export("data", "old")
    api.override("data", items("data")[0].id, decision="drop", note="off topic")
    api.export("data", "new")
    found = api.diff("old", "new")
    assert "off topic" in found.removed["overridden"].examples[0].detail
    assert [one.name for one in found.inputs] == ["votes.overrides", "votes.until", "votes.digest"]


def test_exports_of_the_first_release(monkeypatch):
    """The archive holds what release 0.1.0 exported from that home, without the folders of images."""
    for name, folder in (("format-1-exports", "."), ("format-1-used", "old-home")):
        with zipfile.ZipFile(HOMES / f"{name}.zip") as archive:
            archive.extractall(folder)
    monkeypatch.setenv("WORKSPACE_HOME", "old-home")
    unread = api.table("vision-mix").query("kept and review == 'unreviewed'").item_id.iloc[0]
    answer("vision-mix", [(i.id, 0, {"preference": other_side(i)}) for i in items("vision-mix") if i.id == unread])
    for format in ("hf", "trl", "llama-factory", "vision-llm-alignment"):
        api.export("vision-mix", format, format=format)
        found = api.diff(f"vision-mix-{format}", format)
        assert (found.rows["unchanged"], ids(found.changed)["label"], found.inputs) == (22, {unread}, [])
        assert ("review" in found.changed, "text" in found.changed) == (format == "hf", False)
    across = api.diff("vision-mix-hf", "trl")
    assert ids(across.changed) == {"review": {unread}}
    assert "labels, texts and other columns are not compared" in across.notes[1]


def test_an_edit_by_hand_shows_and_damage_is_refused():
    push(pairs(3))
    api.export("data", "old", format="llama-factory")
    path = shutil.copytree("old", "new") / Path("data/train.jsonl")
    text = path.read_text()
    path.write_text(text.replace("Good 1.", "Fine 1."))
    assert api.diff("old", "new").changed["text"].examples[0].detail == '"Good 1." → "Fine 1."'
    for content, message in ((text + "{oops", "line 4 is not one row"), (text * 2, "twice")):
        path.write_text(content)
        assert message in run("diff", "old", "new", code=2)
    path.unlink()
    assert "lacks its file data/train.jsonl" in run("diff", "old", "new", code=2)
    api.export("data", "hf")
    shard = Path("hf/data/train-00000.parquet")
    pq.write_table(pq.read_table(shard).drop_columns("item_id"), shard)
    assert "it has no column item_id" in run("diff", "old", "hf", code=2)
    shard.write_bytes(b"not Parquet")
    assert f"{shard} cannot be read" in run("diff", "old", "hf", code=2)
    assert "home is not an export" in run("diff", "home", "old", code=2)
    assert "rows.jsonl is not a folder" in run("diff", "old", "rows.jsonl", code=2)


AWKWARD = "=it's <b>\n---\n``` [x](y) $HOME"


@pytest.mark.parametrize(
    "options",
    [
        {"keep": 1 / 3, "balance": "kind", "test_size": 2, "format": "trl", "where": ["score>=2", "score!=5"]},
        {"subset": "all", "where": {"kind": [AWKWARD, "plain"]}},
    ],
)
def test_the_recorded_command_gives_the_same_export(options):
    push([row | {"kind": (AWKWARD, "plain", "third")[n % 3]} for n, row in enumerate(pairs(24))])
    answer("data", [(item.id, 0, {"preference": other_side(item)}) for item in items("data")[:4]])
    api.export("data", "first", **options)
    program, *words = shlex.split(made("first")["command"])
    run(*words)
    assert (program, table("OUT"), table("OUT", "dropped")) == ("workspace", table("first"), table("first", "dropped"))
    card = Path("first/README.md").read_text()
    assert card == Path("OUT/README.md").read_text()
    assert not [line for line in card.splitlines() if "<b>" in line and not line.startswith("    workspace export")]


def test_the_card_has_the_state_of_every_input_and_no_path_or_username(site, name):
    api.push("pairs", write_jsonl(Path("rows.jsonl").resolve(), pairs(4)), name=name, vectors=False)
    api.export(name, "old")
    [(username, password)] = site.logins(1).items()
    person = Annotator(site.url, site.server.dataset_id(name), username, password)
    person.answer(site.records(name)[0], {"preference": "a"})
    api.add_signals(name, pd.DataFrame({"id": [1], "reward": [0.5]}), on="id")
    api.export(name, Path("new").resolve())
    card, votes = Path("new/README.md").read_text(), made("new")["votes"]
    assert username not in card and str(Path.cwd()) not in card and str(site.home) not in card
    assert f"1 by annotators, 0 by the lead, 0 by models and 0 by the source's judges, up to {votes['until']}" in card
    assert f"| Source rows.jsonl | 4 rows, checksum `{made('old')['sources']['rows.jsonl']['checksum']}` |" in card
    differing = [one.name for one in api.diff("old", "new").inputs]
    assert differing == ["votes.annotator", "votes.until", "votes.digest", "signals.reward"]


TURNS = st.none() | st.lists(
    st.none() | st.fixed_dictionaries({"a": st.none() | st.sampled_from("xy"), "b": st.sampled_from("xy")}),
    min_size=1,
    max_size=3,
)


@given(st.lists(TURNS, min_size=2, max_size=8))
def test_cells_have_one_hash_just_if_they_are_equal(cells):
    kind = pa.list_(pa.struct({"a": pa.string(), "b": pa.string()}))
    found = hashes(pa.array(cells, kind).slice(1)).tolist()
    for first, its_hash in zip(cells[1:], found, strict=True):
        assert [its_hash == other for other in found] == [first == second for second in cells[1:]]
