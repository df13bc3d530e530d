"""`push --serve`, which serves while the push goes on."""

import os
import socket
import subprocess
import sys
from contextlib import closing

import httpx

from harness import servers
from harness.annotator import Annotator
from tests.support import dataset, items, mix_file, own_settings, run_apart
from workspace import api
from workspace.home import Home
from workspace.stores import open_store
from workspace.sync import vectors


def test_people_answer_while_the_vectors_are_still_to_come(tmp_path):
    # The model's first file is a pipe that nothing writes to, so the push waits in its second pass.
    (tmp_path / "model").mkdir()
    for name in ("modules.json", "config.json", "1_Pooling/config.json", "sentence_bert_config.json"):
        (tmp_path / "model" / name).parent.mkdir(exist_ok=True)
        os.mkfifo(tmp_path / "model" / name)
    settings = own_settings("vision-mix", lambda settings: settings["embedding"].update(model=str(tmp_path / "model")))
    url = f"http://127.0.0.1:{(port := servers.free_port())}"
    command = [sys.executable, "-m", "workspace.push", settings, mix_file(6), "--serve", "--port", str(port)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        servers.wait_until(lambda: httpx.get(url).is_success and api.status("mine")[0].records, process)
        login = Home().credentials
        dataset_id = servers.Server(url, login.api_key, process).dataset_id("mine")
        person = Annotator(url, dataset_id, login.username, login.password)
        person.answer(person.next(), {"preference": "tie"}).raise_for_status()
        (status,) = api.status("mine")
        assert (status.submitted, status.has_vectors, Home().is_locked("dataset-mine")) == (1, False, True)
    finally:
        servers.kill(process)


def test_a_push_that_fails_starts_no_server_and_a_port_that_is_taken_stops_no_push():
    failed = run_apart("push", "vision-mix", "nothing.parquet", "--serve", timeout=120)
    assert (failed.returncode, failed.stdout) == (2, "")
    assert "nothing.parquet" in failed.stderr
    assert "Traceback" not in failed.stderr
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        port = taken.getsockname()[1]
        refused = run_apart("push", "vision-mix", mix_file(6), "--no-vectors", "--serve", "--port", port, timeout=120)
    assert (refused.returncode, "Cannot listen" in refused.stderr) == (2, True)
    assert api.status("vision-mix")[0].records == 6


def test_vectors_follow_in_the_order_of_the_queue(monkeypatch):
    api.push("vision-mix", mix_file(12), vectors=False)
    api.audit("vision-mix", 1)
    store = open_store(dataset("vision-mix"))
    queue = store.front_of_queue()
    assert queue != [item.id for item in items("vision-mix")]
    monkeypatch.setattr(vectors, "BATCH_ITEMS", 1)
    api.push("vision-mix")
    query = "SELECT external_id FROM vectors JOIN records ON records.id = record_id ORDER BY vectors.rowid"
    assert list(dict.fromkeys(item_id for (item_id,) in store.db.execute(query))) == queue
