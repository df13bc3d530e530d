"""What counts as personal data, and that no export lets it out."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.support import (
    answer,
    arena_row,
    exported,
    items,
    ratings,
    reasons,
    table,
    visit_rows,
    write_csv,
    write_jsonl,
)
from workspace import api
from workspace.formats import FORMATS
from workspace.signals import personal_data, text_faults

ADDRESS = "ann.lee@gmail.com"


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Mail k.tanaka@post.ac.jp today", ["an e-mail address"]),
        ("連絡先はtaro_88@docomo.ne.jpです", ["an e-mail address"]),
        ("Call (212) 736-4410 or not", ["a phone number"]),
        ("Ring +44 20 7946 0958.", ["a phone number"]),
        ("電話は090-8812-3470まで", ["a phone number"]),
        ("Tomáš <tm@t8m.info>", ["an e-mail address"]),
        ("Ask ann.lee@gmail.com.Thanks", ["an e-mail address"]),
        ("ANN.LEE@UNI-BONN.DE", ["an e-mail address"]),
        ("Phone: 4158675309", ["a phone number"]),
        ("Reach her at 98450 31724.", ["a phone number"]),
        ("Ring +33 6 45 71 28 90 24 hours a day", ["a phone number"]),
        ("我的手机号是13871642095", ["a phone number"]),
        ("It is on 020 7183 8750 (evenings)", ["a phone number"]),
        ("y = x@self.weight + q@k.mT + a@b.to(device) + W@x.data + h@self.net", []),
        ("ssh -p 22 deploy@build.acme.io, pi@raspberrypi.lan, postgres://app:pw@db.acme.com/main", []),
        ("The barcode's text: 4158675309", []),
        ("Trains leave at 0615 0745 0910 and 0120 0245 0310.", []),
        ("It lies at +35.68949012, +139.69171234 or +44.2079460958.", []),
        ("Part no. 245-678-9012, order number: 415-867-5309", []),
        ("From -2147483648 to +2147483647, at 1700000000. Call (212) 555-0147.", []),
        ("key = 'sk-" + "aB3dE6gH9jK2mN5pQ8sT1vW4" + "'", ["a secret key"]),
        ("AKIA" + "Q7R2M4N8P3T6V9W5", ["a secret key"]),
        ("jane@example.com, your.name@gmail.com, git@github.com:a/b, logo@2x.png, @dataclass", []),
        (
            "123-456-7890, 1-800-799-7233, 2023-10-15, 978-3-16-148410-0, 192.168.100.1000, 3.14159265358",
            [],
        ),
        (
            "AKIAIOSFODNN7EXAMPLE, sk-xxxxxxxxxxxxxxxxxxxxxxxx, sk-your-api-key-goes-right-here",
            [],
        ),
    ],
)
def test_real_looking_personal_data(text, kinds):
    assert list(text_faults.personal_data(text)) == kinds
    # The search over whole columns has to let it through, however a cell spells it.
    spellings = pa.array([text, json.dumps(["\n" + text]), repr(["\n" + text])])
    assert not kinds or all(pc.match_substring_regex(spellings, text_faults.SUSPECT).to_pylist())
    assert [personal_data.kind_in(cell) for cell in spellings.to_pylist()] == [next(iter(kinds), None)] * 3


def everything_in(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return str([pq.read_table(path).to_pylist() if path.suffix == ".parquet" else path.read_bytes() for path in files])


def test_no_format_lets_out_what_only_the_row_holds():
    later = arena_row("Later?", turn=1)
    for side in ("conversation_a", "conversation_b"):
        later[side] += [{"role": "user", "content": f"Mail {ADDRESS}"}, {"role": "assistant", "content": "Done."}]
    rows = [
        arena_row("Plain?"),
        later,
        arena_row("Judged?", judge=ADDRESS),
        arena_row("Noted?", notes={"phone": "4158675309"}),
        arena_row("Invalid?", winner=ADDRESS),
    ]
    api.push("arena", write_jsonl("arena.jsonl", rows), vectors=False)
    for name in ("hf", "argilla", "trl", "llama-factory"):
        result = api.export("arena", name, format=name)
        assert (result.kept, result.dropped) == (2, {"personal-data": 2, "invalid": 1})
        assert "ann.lee" not in everything_in(name)
    assert "the column notes holds a phone number" in everything_in("hf")
    plain, disguised = table("hf")
    voters = {vote["item_id"]: vote["annotator"] for vote in table("hf", "votes")}
    assert (plain["judge"], disguised["judge"]) == ("judge-1", voters[disguised["item_id"]])


def test_a_losing_rewrite_is_withheld_in_every_format():
    api.push("visit-bench", write_csv("rows.csv", visit_rows(1)), vectors=False)
    said = [ratings(), ratings(), ratings(text=f"Ask {ADDRESS}")]
    answer("visit-bench", [(items("visit-bench")[0].id, person, values) for person, values in enumerate(said)])
    for name in FORMATS.keys() - {"vision-llm-alignment"}:
        assert api.export("visit-bench", name, format=name).kept == 1
        assert "ann.lee" not in everything_in(name)
    assert table("argilla")[0]["gpt4-prediction.responses"] == [personal_data.WITHHELD]


def test_a_photographer_keeps_their_credit():
    credit = json.dumps({"Author": ADDRESS, "License": "CC BY 2.0"})
    rows = [row | {"public_images_metadata": credit, "note": ""} for row in visit_rows(2)]
    rows[1]["note"] = ADDRESS
    api.push("visit-bench", write_csv("rows.csv", rows), vectors=False)
    (kept,), dropped = exported("visit-bench")
    assert (ADDRESS in kept["public_images_metadata"], reasons(dropped)) == (True, {"personal-data": 1})
