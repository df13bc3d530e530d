import json
import os
import platform
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support import ROOT, mix_file, own_settings, run, run_apart
from workspace import api
from workspace.enrich import vectors
from workspace.enrich.bert import is_plain_bert
from workspace.enrich.int8 import rounded
from workspace.enrich.packing import packed
from workspace.settings import load_settings
from workspace.sync import vectors as embed

TEXTS = [
    "",
    "?",
    "A dog runs. " * 300,
    "熱力学の第一法則とは？",
    " Spaces\r\nand <image> 😀 ",
    "def f(x): return x**2",
    "Où est la gare ? Elle est tout près, derrière la vieille église du village.",
]
MIX, ARENA = (load_settings(ROOT / "settings" / f"{task}.yaml") for task in ("vision-mix", "arena"))


@pytest.mark.parametrize("model", [MIX.embedding.model, ARENA.embedding.model])
def test_vectors_match_sentence_transformers(model):
    from sentence_transformers import SentenceTransformer

    reference = SentenceTransformer(model).encode(TEXTS, normalize_embeddings=True)
    assert is_plain_bert(partial(vectors.model_file, model))
    assert (vectors.embed(model, TEXTS) * reference).sum(axis=1).min() > 0.999


def test_with_avx2_alone_integers_give_nearly_the_same_vectors_and_no_telemetry_is_loaded():
    pages = "".join(page.read_text() for page in sorted(ROOT.glob("guidelines/*.md")))
    texts = [*TEXTS, "No.", "ha " * 200, *pages.split("\n\n"), *["Is the dog on the left asleep or awake? " * 9] * 99]
    script = f"""
import json, sys
from workspace.enrich import vectors
model, texts = {MIX.embedding.model!r}, json.load(sys.stdin)
print(json.dumps([vectors.embed(model, some).tolist() for some in (texts[:9], texts)]))
assert not [name for name, module in sys.modules.items() if module and name.startswith("openvino_telemetry")]
"""
    capped = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    printed = subprocess.check_output([sys.executable, "-c", script], input=json.dumps(texts).encode(), env=capped)
    few, many = map(np.array, json.loads(printed))
    usual = vectors.embed(MIX.embedding.model, texts)
    assert (few * usual[:9]).sum(axis=1).min() > 0.999
    assert (many * usual).sum(axis=1).min() > 0.995
    assert (few * many[:9]).sum(axis=1)[7:].min() > 0.99999, "a text of few different tokens is never rounded"
    if platform.machine() == "x86_64":
        assert (few * many[:9]).sum(axis=1).min() < 0.99999, "the integers were used"


@given(st.lists(st.integers(1, 256), max_size=60))
def test_packing_puts_every_text_in_one_row_that_holds_it(sizes):
    by_length = packed(sizes, 256)
    assert sorted(text for rows in by_length.values() for row in rows for text in row) == list(range(len(sizes)))
    assert all(sum(sizes[text] for text in row) <= length for length, rows in by_length.items() for row in rows)


@given(arrays(np.float32, (3, 8), elements=st.floats(-100, 100, width=32)))
def test_rounded_weights_are_near_and_cannot_overflow_sixteen_bits(weights):
    levels, steps = rounded(weights)
    assert (np.abs(levels * steps[:, None] - weights) <= 0.501 * steps[:, None]).all()
    for signed in (levels.astype(int), -levels.astype(int)):
        assert 255 * signed.clip(min=0).reshape(-1, 2).sum(axis=1).max() < 2**15


def test_each_distinct_text_is_embedded_once_in_a_home(monkeypatch):
    seen = []
    monkeypatch.setattr(embed, "embed", lambda model, texts: seen.extend(texts) or vectors.embed(model, texts))
    monkeypatch.setattr(embed, "BATCH_ITEMS", 2)
    for name in ("first", "second"):
        assert api.push_sample("vision-mix", name=name).has_vectors
    assert len(seen) == len(set(seen)) > 16


def test_categories_are_inferred_and_two_models_are_never_mixed(site, name):
    api.push_sample("vision-mix", name=name)
    categories = [record["metadata"]["instruction-category"] for record in site.records(name)]
    assert [categories[index] for index in (0, 1, 3)] == ["description", "counting", "creative-writing"]
    other = own_settings("vision-mix", lambda s: s["embedding"].update(model=ARENA.embedding.model))
    assert "vectors of two models" in run("push", other, "--name", name, code=2)


def test_without_the_model_the_records_are_still_in(tmp_path):
    offline = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    done = run_apart("push", "vision-mix", mix_file(3), env=os.environ | offline)
    assert (done.returncode, "--no-vectors" in done.stderr, api.status()[0].records) == (1, True, 3)
