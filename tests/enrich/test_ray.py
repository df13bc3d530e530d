"""`push --ray`, against real clusters on loopback. Every test that starts Ray belongs here, under `quiet_ray`."""

import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import huggingface_hub.constants
import psutil
import pytest

from harness import servers
from harness.inputs import encoded, mix_row, scene, write_mix
from harness.stand_in import http_server
from tests.support import mix_file, run
from workspace import api
from workspace.sync.vectors import BATCH_ITEMS


@pytest.fixture(autouse=True)
def quiet_ray(tmp_path, monkeypatch):
    """Keep Ray on loopback. It reports usage by default, and even opted out it asks the clouds' metadata addresses
    where it runs, unless it finds a cluster configuration in the home folder."""
    monkeypatch.setenv("HF_HOME", huggingface_hub.constants.HF_HOME)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("GRPC_ENABLE_FORK_SUPPORT", "0")  # or the head's process for a client can die as it is forked
    # The metadata addresses are plain HTTP, so a probe would end at this proxy.
    probes = []
    with http_server(lambda request, _: probes.append(request.path) or (502, {}, {})) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        yield pytest.importorskip("ray.cluster_utils")
    assert probes == []


def add_node(cluster, **options):
    cluster.add_node(num_cpus=1, object_store_memory=100 * 2**20, include_dashboard=False, **options)


def assert_same_results(*homes):
    def contents(path):
        with closing(sqlite3.connect(path)) as db:
            return dict(db.execute("SELECT * FROM entries"))

    for file in ("caches/vectors.db", "images/fingerprints.db"):
        first, second = (contents(home / file) for home in homes)
        assert first == second != {}


def test_ray_gives_the_same_results_though_a_worker_is_killed(quiet_ray, home, tmp_path):
    # Two batches, so that each node gets one. Their texts are short, since only the killing is of interest.
    pictures = [encoded(scene(number)) for number in range(40)]
    rows = [mix_row(pictures[n % 40], f"Question {n}?", f"Yes, {n}.", "No.") for n in range(BATCH_ITEMS + 200)]
    source = write_mix(Path("mix.parquet"), rows)
    api.push("vision-mix", source, home=tmp_path / "alone")
    cluster = quiet_ray.Cluster()
    try:
        for _ in range(2):
            add_node(cluster)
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
    assert api.status()[0].has_vectors
    assert_same_results(home, tmp_path / "alone")


def test_a_machine_outside_the_cluster_uses_it_through_its_client_port(quiet_ray, home, tmp_path):
    source, port = mix_file(40), servers.free_port()
    api.push("vision-mix", source, home=tmp_path / "alone")
    script = f"""
import sys
from workspace import api
assert api.push("vision-mix", "{source}", ray="ray://127.0.0.1:{port}").has_vectors
assert "openvino" not in sys.modules
"""
    cluster = quiet_ray.Cluster()
    try:
        add_node(cluster, ray_client_server_port=port)
        servers.wait_until(
            lambda: socket.create_connection(("127.0.0.1", port)).close() is None, client_server(cluster)
        )
        subprocess.run([sys.executable, "-c", script], check=True)
    finally:
        cluster.shutdown()
    assert_same_results(home, tmp_path / "alone")


@pytest.mark.timeout(30)
@pytest.mark.parametrize("scheme", ["", "ray://"])
def test_an_address_where_nothing_listens_fails_at_once_and_says_which_to_use(scheme):
    printed = run("push", "vision-mix", mix_file(1), "--ray", f"{scheme}127.0.0.1:{servers.free_port()}", code=2)
    assert "ray://HEAD:10001 from outside the cluster" in printed


def client_server(cluster):
    return cluster.head_node.all_processes["ray_client_server"][0].process


def is_embedding(process):
    try:
        return process.cmdline()[0].startswith("ray::_call") and any(
            "openvino" in m.path for m in process.memory_maps()
        )
    except (psutil.Error, IndexError):
        return False
