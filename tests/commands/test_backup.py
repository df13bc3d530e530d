import itertools
import stat
import threading
import zipfile
from pathlib import Path

import httpx
import pytest

from harness import servers
from harness.annotator import Annotator
from tests.crashes import assert_search_agrees_with_the_database, dies_at
from tests.support import answer, exported, items, mix_file, run
from workspace import api
from workspace.home import FORMAT_VERSION

TIE = {"preference": "tie"}


def test_a_backup_made_while_people_work_restores_into_another_home(home, tmp_path):
    api.push("vision-mix", mix_file(300), vectors=False)
    login = api.add_users("person").popitem()
    with servers.ours(home) as server:
        person = Annotator(server.url, server.dataset_id("vision-mix"), *login)
        first, *others = person.page(limit=200)
        person.answer(first, TIE)
        working = threading.Thread(target=lambda: [person.answer(record, TIE) for record in others])
        working.start()
        saved = api.backup("saved.zip")
        working.join()
        assert "A server is running" in run("restore", "saved.zip", code=2)
    assert stat.S_IMODE(Path("saved.zip").stat().st_mode) == 0o600
    new = tmp_path / "new"
    assert api.restore("saved.zip", home=new) == saved
    assert_search_agrees_with_the_database(new)
    assert len(exported("vision-mix", home=new)[1]) == saved.answers >= 1
    assert (
        exported("vision-mix", subset="all", home=new)[0][0]["image"]
        == exported("vision-mix", subset="all")[0][0]["image"]
    )
    with servers.ours(new) as server:
        record = Annotator(server.url, person.dataset_id, *login).page()[0]
        assert httpx.get(server.url + record["fields"]["prompt"].partition('src="')[2].partition('"')[0]).is_success


@pytest.fixture
def saved():
    api.push("vision-mix", mix_file(4), vectors=False)
    answer("vision-mix", [(items("vision-mix")[0].id, 0, TIE)])
    api.backup("saved.zip")
    answer("vision-mix", [(item.id, 1, TIE) for item in items("vision-mix")[:2]])
    return Path("saved.zip")


def test_restore_and_delete_say_how_many_answers_they_would_destroy(saved, home):
    assert "has 2 answers that the backup lacks" in run("restore", saved, "--overwrite", code=2)
    assert "has 3 answers" in run("delete", "vision-mix", code=2)
    run("restore", saved, "--destroy-answers")
    assert api.status()[0].submitted == 1
    api.push("vision-mix", mix_file(3, "part.parquet"), name="sharing", vectors=False)
    assert "would remove sharing" in run("restore", saved, code=2)
    run("delete", "vision-mix", "--destroy-answers")
    assert len(exported("sharing")[0]) == 3
    assert len(list(home.glob("images/*/*"))) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:9000] + b"rot" + data[9003:], lambda data: b"text"],
)
def test_a_damaged_backup_changes_nothing(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    assert "Nothing was changed" in run("restore", saved, "--destroy-answers", code=2)
    assert api.status()[0].submitted == 3


def test_a_killed_restore_leaves_the_old_home_or_the_new(saved):
    seen = []
    for step in itertools.count(1):
        answer("vision-mix", [(item.id, 1, TIE) for item in items("vision-mix")[:2]])
        died = dies_at(step, "restore", saved, "--destroy-answers")
        seen.append((api.status()[0].submitted, len(exported("vision-mix", subset="all")[0])))
        if not died:
            break
    assert [state for state, _ in itertools.groupby(seen)] == [(3, 4), (1, 4)]
    assert step > 5


def test_a_newer_format_is_refused(home):
    with zipfile.ZipFile("future.zip", "w") as archive:
        archive.writestr("format-version", str(FORMAT_VERSION + 1))
    assert "Upgrade the package" in run("restore", "future.zip", code=2)
    (home / "format-version").write_text(str(FORMAT_VERSION + 1))
    assert "Upgrade the package" in run("status", code=2)
