import json
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from tests.support import ROOT, mix_file, own_settings, run, run_apart
from workspace import api
from workspace.enrich import vectors
from workspace.enrich.bert import is_plain_bert
from workspace.settings import load_settings
from workspace.sync import vectors as embed

TEXTS = [
    "",
    "?",
    "A dog runs. " * 300,
    "熱力学の第一法則とは？",
    " Spaces\r\nand <image> 😀 ",
    "def f(x): return x**2",
    "Où est la gare ?",
]
MIX, ARENA = (load_settings(ROOT / "settings" / f"{task}.yaml") for task in ("vision-mix", "arena"))


@pytest.mark.parametrize("model", [MIX.embedding.model, ARENA.embedding.model])
def test_vectors_match_sentence_transformers(model):
    from sentence_transformers import SentenceTransformer

    reference = SentenceTransformer(model).encode(TEXTS, normalize_embeddings=True)
    assert is_plain_bert(partial(vectors.model_file, model))
    assert (vectors.embed(model, TEXTS) * reference).sum(axis=1).min() > 0.999


def test_without_avx512_the_vectors_are_the_same_and_no_telemetry_is_loaded():
    script = f"""
import json, sys
from workspace.enrich.vectors import embed
print(json.dumps(embed({MIX.embedding.model!r}, {TEXTS!r}).tolist()))
assert not [name for name, module in sys.modules.items() if module and name.startswith("openvino_telemetry")]
"""
    older = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"})
    assert (np.array(json.loads(older)) * vectors.embed(MIX.embedding.model, TEXTS)).sum(axis=1).min() > 0.999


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
