"""Kills, full disks and races. Afterwards nothing acknowledged is missing, and running again finishes the job."""

import itertools
import os
import random
import resource
import shutil
import sqlite3
import struct
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from harness import servers
from harness.annotator import Annotator
from harness.inputs import encoded, mix_row, scene, write_mix
from tests.crashes import assert_search_agrees_with_the_database, dies_at
from tests.support import answer, exported, items, mix_file, run_apart, table
from workspace import api, limits
from workspace.home import Home


def test_a_push_killed_at_every_step_is_finished_by_the_next(home, tmp_path, monkeypatch):
    api.push("vision-mix", mix_file(3, "first.parquet", seed=1), vectors=False)
    answer("vision-mix", [(items("vision-mix")[0].id, 0, {"preference": "tie"})])
    source, results = mix_file(9), []
    for step in itertools.count(1):
        copy = shutil.copytree(home, tmp_path / f"home-{step}")
        monkeypatch.setenv("WORKSPACE_HOME", str(copy))
        died = dies_at(step, "push", "vision-mix", source, "--no-vectors")
        assert_search_agrees_with_the_database(copy)
        api.push("vision-mix", source, vectors=False)
        results.append((exported("vision-mix"), api.status()))
        if not died:
            break
    assert step > 10
    assert all(result == results[-1] for result in results)
    assert (results[-1][1][0].records, results[-1][1][0].submitted) == (12, 1)


def test_a_first_push_killed_again_and_again_ends_with_all_its_vectors(home):
    source = mix_file(9)
    step = next(step for step in itertools.count(2, 2) if not dies_at(step, "push", "vision-mix", source))
    assert step > 4
    assert_search_agrees_with_the_database(home)
    with closing(sqlite3.connect(home / "argilla.db")) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (18,)
        assert db.execute("SELECT count(*) FROM records WHERE metadata LIKE '%instruction-category%'").fetchone() == (
            9,
        )


def test_a_killed_export_never_looks_whole():
    api.push("vision-mix", mix_file(9), vectors=False)
    api.export("vision-mix", "out")
    for step in itertools.count(1):
        if not dies_at(step, "export", "vision-mix", "out", "--overwrite"):
            break
        assert not Path("out").exists() or (len(table("out")), Path("out/README.md").exists()) == (9, True)
        api.export("vision-mix", "out", overwrite=True)
    assert step > 2
    assert (len(table("out")), list(Path().glob(".out*"))) == (9, [])


def test_two_pushes_at_once_into_a_new_home(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKSPACE_HOME", str(tmp_path / "new"))
    first, second = mix_file(300, "a.parquet"), mix_file(300, "b.parquet", seed=1)
    commands = [
        ("vision-mix", first),
        ("vision-mix", first),
        ("vision-mix", second),
        ("vision-mix", first, "--name", "other"),
    ]
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda command: run_apart("push", *command, "--no-vectors"), commands))
    assert [process.returncode for process in done] == [0] * 4, [process.stderr for process in done]
    assert [(status.rows, status.records) for status in api.status()] == [(300, 300), (600, 600)]
    assert_search_agrees_with_the_database(tmp_path / "new")


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def leave_free(disk, kilobytes):
    (disk / "filler").unlink(missing_ok=True)
    (disk / "filler").write_bytes(bytes(max(0, shutil.disk_usage(disk).free - kilobytes * 1024)))


def test_a_full_disk_gets_one_message_and_loses_nothing(small_disk, home, monkeypatch):
    monkeypatch.setenv("WORKSPACE_HOME", str(home := shutil.copytree(home, small_disk / "home")))
    push = ("push", "vision-mix", mix_file(400), "--no-vectors")
    for command, steps in (
        (push, (0, 100, 500, 700, 1000)),
        (("export", "vision-mix", small_disk / "out"), (100, 300)),
        (("backup", small_disk / "b.zip"), (300,)),
    ):
        for kilobytes in steps:
            leave_free(small_disk, kilobytes)
            failed = run_apart(*command)
            assert (failed.returncode, "Traceback" in failed.stderr, "free space" in failed.stderr) == (
                1,
                False,
                True,
            ), failed.stderr
            assert command is push or not command[-1].exists()
        (small_disk / "filler").unlink()
        assert run_apart(*command).returncode == 0
    assert len(table(small_disk / "out")) == api.status()[0].records == 400
    assert_search_agrees_with_the_database(home)


def test_a_full_disk_acknowledges_only_what_it_stored(small_disk, home):
    api.push("vision-mix", mix_file(30), vectors=False)
    home = shutil.copytree(home, small_disk / "home")
    with servers.ours(home, stderr=subprocess.DEVNULL) as server:
        person = Annotator(server.url, server.dataset_id("vision-mix"), "owner", Home(home).credentials.password)
        records = person.page(limit=30)
        leave_free(small_disk, 300)
        refused = [record for record in records if not person.answer(record, {"preference": "a"}).is_success]
        (small_disk / "filler").unlink()
        assert 0 < len(refused) == 30 - api.status(home=home)[0].submitted
        assert all(person.answer(record, {"preference": "a"}).is_success for record in refused)


def test_fifty_annotators_lose_nothing_through_twenty_kills(home):
    api.push("vision-mix", mix_file(3000), vectors=False)
    server, acknowledged, finished = servers.start_ours(home), [], False
    dataset = server.dataset_id("vision-mix")
    people = [Annotator(server.url, dataset, *login) for login in api.add_users(*(f"p{n}" for n in range(50))).items()]

    def work(person):
        while not finished:
            with suppress(httpx.TransportError):
                label = random.choice(["a", "b", "tie"])
                if (record := person.next()) and (reply := person.answer(record, {"preference": label})).is_success:
                    acknowledged.append((reply.json()["id"].replace("-", ""), label))
            time.sleep(0.4)

    with ThreadPoolExecutor(50) as pool:
        working = [pool.submit(work, person) for person in people]
        try:
            for kill in range(20):
                wanted, deadline = len(acknowledged) + 20 + kill, time.monotonic() + 60
                while len(acknowledged) < wanted and time.monotonic() < deadline:
                    time.sleep(0.002)
                server.kill()
                server = servers.start_ours(home, urlsplit(server.url).port) if kill < 19 else server
        finally:
            finished = True
            server.kill()
    assert [future.exception() for future in working] == [None] * 50
    with closing(sqlite3.connect(home / "argilla.db")) as db:
        stored = set(db.execute("""SELECT id, json_extract("values", '$.preference.value') FROM responses"""))
    assert len(acknowledged) >= 400
    assert set(acknowledged) <= stored
    assert_search_agrees_with_the_database(home)


def test_an_answer_is_synced_to_disk_before_it_is_acknowledged(site, name, tmp_path):
    """Power cannot be cut here, so watch the system calls: the log is synced, and only then is 201 sent."""
    if not shutil.which("strace") or os.geteuid() != 0:
        pytest.skip("watching the server's system calls needs strace and root")
    site.push("vision-mix", mix_file(4), name=name)
    (person,) = site.annotators(name)
    first, *others = person.page()
    person.answer(first, {"preference": "a"})
    trace = tmp_path / "trace"
    command = [
        "strace",
        "-fy",
        "-e",
        "trace=fsync,fdatasync,pwrite64,write,writev,sendto",
        "-o",
        trace,
        "-p",
        str(site.server.process.pid),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as strace:
        strace.stderr.readline()
        time.sleep(0.5)
        for number, record in enumerate(others):  # a draft, a discard, and by the stock route a submit
            body = {"record_id": record["id"], "status": "submitted", "values": {"preference": {"value": "a"}}}
            person.answer(record, {}, ("draft", "discarded")[number]) if number < 2 else person.http.post(
                "/me/responses/bulk", json={"items": [body]}
            )
        time.sleep(0.2)
        strace.terminate()
    events = [
        "reply" if "HTTP/1.1 20" in line else "sync" if "sync(" in line else "write"
        for line in trace.read_text().splitlines()
        if "argilla.db-wal" in line or "HTTP/1.1 20" in line
    ]
    assert [before for before, event in itertools.pairwise(events) if event == "reply"] == ["sync"] * 3


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 * limits.MEBIBYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    return run_apart(*arguments, "--no-vectors", preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})


def test_images_past_the_limits_are_refused_under_a_cap():
    png = bytearray(encoded(scene(0), "PNG"))
    png[16:24] = struct.pack(">II", 60_000, 60_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    rows = [mix_row(bytes(png), "Bomb", "A.", "B."), mix_row(bytes(limits.IMAGE_BYTES + 1), "Large", "A.", "B.")]
    assert capped("push", "vision-mix", write_mix(Path("a.parquet"), rows)).returncode == 0
    assert ["pixels" in (details := [row["detail"] for row in exported("vision-mix")[1]])[0], "MiB" in details[1]] == [
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("file", "start"), [("a.jsonl", b'{"a":"'), ("a.json", b'[{"a":"'), ("a.csv", b"prompt,chosen\n")]
)
def test_an_endless_row_is_refused_under_a_cap(file, start):
    with Path(file).open("wb") as out:
        out.write(start + b"x" * 100)
        out.truncate(10 * limits.ROW_CHARACTERS)
    done = capped("push", "vision-mix", file)
    assert (done.returncode, f"{limits.ROW_CHARACTERS:,}" in done.stderr) == (2, True), done.stderr


def test_the_longest_texts_are_checked_under_a_cap():
    size = limits.TEXT_CHARACTERS // 2 - 10
    texts = [
        "a@" * (size // 2),
        "1" * size,
        "+1 " * (size // 3),
        "<" * size,
        "```\n" * (size // 4),
        "a." * (size // 2 - 1) + "@",
        " " * size + "x",
    ]
    rows = [mix_row(encoded(scene(0)), "Q", text, text[:-1] + "!") for text in texts]
    assert capped("push", "vision-mix", write_mix(Path("a.parquet"), rows)).returncode == 0
    assert api.status()[0].records == len(texts)
