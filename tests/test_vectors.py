import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import huggingface_hub.constants
import numpy as np
import psutil
import pytest

from harness import servers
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


@pytest.fixture
def quiet_ray(tmp_path, monkeypatch):
    """Keep Ray on loopback. It reports usage by default, and even opted out it asks the clouds' metadata addresses
    where it runs, unless it finds a cluster configuration in the home folder."""
    monkeypatch.setenv("HF_HOME", huggingface_hub.constants.HF_HOME)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    return pytest.importorskip("ray.cluster_utils")


def test_ray_gives_the_same_results_though_a_worker_is_killed(quiet_ray, home, tmp_path):
    source = mix_file(1500)
    api.push("vision-mix", source, home=tmp_path / "alone")
    cluster = quiet_ray.Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, object_store_memory=100 * 2**20, include_dashboard=False)
        raylets = [psutil.Process(node.all_processes["raylet"][0].process.pid) for node in cluster.list_all_nodes()]
        command = [sys.executable, "-m", "workspace", "push", "vision-mix", source, "--ray", cluster.address]
        push, victim = subprocess.Popen(command), None
        while victim is None and push.poll() is None:
            embedding = (p for p in raylets[1].children(recursive=True) if is_embedding(p))
            victim = next(embedding, None)
            time.sleep(0.02)
        victim.kill()
        assert push.wait(120) == 0
    finally:
        servers.kill(push)
        cluster.shutdown()

    def contents(folder, file):
        with closing(sqlite3.connect(folder / file)) as db:
            return dict(db.execute("SELECT * FROM entries"))

    assert api.status()[0].has_vectors
    for file in ("caches/vectors.db", "images/fingerprints.db"):
        assert contents(home, file) == contents(tmp_path / "alone", file)


def is_embedding(process):
    try:
        return process.cmdline()[0].startswith("ray::_call") and any(
            "openvino" in m.path for m in process.memory_maps()
        )
    except (psutil.Error, IndexError):
        return False
