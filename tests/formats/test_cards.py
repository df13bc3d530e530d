"""What an export's card tells people and `datasets`: licences, and which files are the data."""

from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard
from hypothesis import given
from hypothesis import strategies as st

from harness.inputs import encoded, mix_row, scene, write_mix
from tests.support import ROOT, answer, items, own_settings, run
from workspace import api
from workspace.settings import load_settings

MIX = load_settings(ROOT / "settings" / "vision-mix.yaml")
LLAVA, VLFEEDBACK, POVID, RLHF_V, RLAIF_V = MIX.origins


def push_origins(*origins, settings="vision-mix", rejected="Bad."):
    rows = [mix_row(encoded(scene(n)), f"Q{n}?", "Good.", rejected, n, origin) for n, origin in enumerate(origins)]
    api.push(settings, write_mix(Path("mix.parquet"), rows), name="mix", vectors=False)


def licence_of(folder):
    return DatasetCard.load(Path(folder, "README.md")).data.license


@pytest.mark.parametrize(
    ("key", "names"),
    [
        (LLAVA, ["LLaVA-Human-Preference-10K", "llava-rlhf", "LLaVA_RLHF_v1", "llava_7b_v1_preference.json"]),
        (VLFEEDBACK, ["VLFeedback", "vl_feedback", "MMInstruction/VLFeedback/train", "Silkie"]),
        (POVID, ["POVID", "povid_preference_data_for_VLLMs"]),
        (RLHF_V, ["RLHF-V", "rlhfv", "RLHFVDataset", "HaoyeZhang/RLHF-V-Dataset"]),
        (RLAIF_V, ["RLAIF-V", "rlaif_v", "RLAIF-V-Dataset_000.parquet", " openbmb/rlaif-v-dataset "]),
        ("all", ["rlhf-votes.csv", "hh-rlhf-v2", "llava", "RLHF", "povid+rlaif-v", "xpovid", ""]),
    ],
)
def test_the_five_sources_are_known_by_their_usual_names_and_no_others(key, names):
    assert [MIX.origin_key(name) for name in names] == [key] * len(names)


@given(st.sampled_from(list(MIX.origins)), st.sampled_from("-_ ./"), st.sampled_from([str.lower, str.upper]))
def test_case_and_separators_never_matter(key, separator, case):
    name = case(key.partition("/")[2]).replace("-", separator).replace("_", separator)
    assert MIX.origin_key(name) == key


def test_the_export_the_card_and_the_report_warn_of_restricted_and_unknown_terms():
    push_origins("RLAIF-V", "vlfeedback", "mystery")
    printed = run("export", "mix", "out")
    api.report("mix", "report.html")
    card = Path("out/README.md").read_text()
    for text in (printed, card, Path("report.html").read_text()):
        assert "Non-commercial use only: rows from RLAIF-V" in text
        assert "Licence unknown: rows from mystery." in text
    assert f"| RLAIF-V (taken to be {RLAIF_V}) | 1 | CC BY-NC 4.0 (**non-commercial**) |" in card
    assert licence_of("out") == ["cc-by-nc-4.0", "unknown"]


@pytest.mark.parametrize(
    ("terms", "identifier", "restricted"),
    [
        ({"licence": "Apache 2.0"}, "apache-2.0", False),
        ({"licence": "CC BY 4.0 (by our team)"}, "cc-by-4.0", False),
        ({"licence": "cc-by-nc-sa-4.0"}, "cc-by-nc-sa-4.0", True),
        ({"licence": "MIT for the code only"}, "other", False),
        ({"licence": "MIT", "non_commercial": True}, "other", True),
    ],
)
def test_an_origins_own_entry_gives_the_cards_licence(terms, identifier, restricted):
    push_origins(
        "like-rlaif-v", settings=own_settings("vision-mix", lambda s: s["origins"].update({"like-rlaif-v": terms}))
    )
    warnings = " ".join(api.export("mix", "out").warnings)
    assert (licence_of("out"), "Non-commercial" in warnings, "unknown" in warnings) == (identifier, restricted, False)


@pytest.mark.parametrize("format", ["hf", "argilla", "trl", "llama-factory", "vision-llm-alignment"])
def test_load_dataset_opens_every_part_of_every_format(format):
    push_origins(*"abcde")
    first, *others = items("mix")
    answer("mix", [(first.id, 0, {"preference": "unusable"})])
    api.export("mix", "out", format=format, test_size=1)
    kept = datasets.load_dataset("out", cache_dir="cache")
    ids = [row.get("item_id") or row["id"] for split in kept.values() for row in split]
    assert (kept.num_rows, sorted(ids)) == ({"train": 3, "test": 1}, sorted(item.id for item in others))
    for part in ("dropped", "votes"):
        assert list(datasets.load_dataset("out", part, cache_dir="cache")["train"]["item_id"]) == [first.id]


def test_dropped_rows_are_never_handed_out_as_the_data():
    push_origins("a", rejected="Good.")
    api.export("mix", "out")
    with pytest.raises(FileNotFoundError, match="no-row-was-kept"):
        datasets.load_dataset("out", cache_dir="cache")
    assert datasets.load_dataset("out", "dropped", cache_dir="cache")["train"][0]["reason"] == "identical-answers"
