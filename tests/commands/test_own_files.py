"""We delete only what we wrote."""

import random
import zipfile
from pathlib import Path

import pytest

from harness.stand_in import http_server
from tests.crashes import dies_at
from tests.support import answer, exported, items, mix_file, run, table, write_csv, write_jsonl
from workspace import api
from workspace.formats.own_files import FILE_LIST
from workspace.home import Home

HOME_FOLDERS = [
    *("", "datasets", "images", "images/ab", "caches", "locks", "restored", "restored/datasets", ".restoring"),
    *(
        f"datasets/{name}/{inner}"
        for name in ("vision-mix", "failing", "mine")
        for inner in ("", "rows", "rows/old", "items")
    ),
]
OUT_FOLDERS = ["out", "out/data", "out/images", "out/checkpoint-500", ".out.partial", ".out.replaced", "elsewhere"]
NAMES = ["train.py", "pairs.jsonl", "0.jpg", "notes.db", "train-extra.parquet", "x.partial", ".hidden", "dataset.db"]


def scatter(rng, root, folders):
    files = {}
    for folder in folders:
        for name in rng.sample(NAMES, 2):
            (path := root / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files.setdefault(path, rng.randbytes(20)))
    return files


@pytest.mark.parametrize("seed", range(3))
def test_no_command_touches_files_of_the_users_in_the_home_or_the_output_folder(home, seed, monkeypatch):
    rng = random.Random(seed)
    theirs = scatter(rng, home, HOME_FOLDERS)
    theirs[home / "datasets/mine/manifest.json"] = b'{"theirs": true}'
    (home / "datasets/mine/manifest.json").write_bytes(b'{"theirs": true}')

    def survives(*arguments, code=0):
        run(*arguments, code=code)
        assert {path: path.exists() and path.read_bytes() for path in theirs} == theirs, arguments

    survives(
        "push", "vision-mix", write_jsonl(home / "datasets/failing/bad.jsonl", [{"a": 1}]), "--name", "failing", code=2
    )
    assert (home / "datasets/failing/bad.jsonl").exists()
    survives("push", "vision-mix", mix_file(6), "--name", "mine", code=2)
    for count in (6, 4):
        survives("push", "vision-mix", mix_file(count), "--no-vectors")
    survives("export", "vision-mix", "out", "--format", rng.choice(["hf", "argilla", "llama-factory"]))
    theirs |= scatter(rng, Path(), OUT_FOLDERS)
    scores = write_csv("scores.csv", [{"id": 0, "score": 1}])
    survives("export", "vision-mix", "out", "--overwrite", code=2)
    survives("export", "vision-mix", "elsewhere", "--overwrite", code=2)
    for command in (
        ["push", "--no-vectors"],
        ["status"],
        ["init", "arena", "out/mine.yaml"],
        ["users", "add", "person"],
        ["users", "list"],
        ["assign", "vision-mix", "person", "--where", "id<2"],
        ["users", "disable", "person"],
        ["users", "reset", "person"],
        ["check", "vision-mix"],
        ["signal", "vision-mix", scores, "--on", "id"],
        ["audit", "vision-mix", "--size", 1],
        ["review", "vision-mix"],
        ["report", "vision-mix", "--out", "out/report.html"],
        ["backup", "out/saved.zip"],
        ["backup", "out/saved.zip", "--overwrite"],
        ["delete", "vision-mix"],
        ["restore", "out/saved.zip"],
        ["export", "vision-mix", "out/inner"],
        ["export", "vision-mix", "out/inner", "--overwrite"],
    ):
        survives(*command)
    with http_server(lambda *_: (200, {"choices": [{"message": {"content": '{"preference": "tie"}'}}]}, {})) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        survives("suggest", "vision-mix", "--model", "judge", "--yes")
    for path in rng.sample(sorted(theirs), 6):
        survives("backup", path, "--overwrite", code=2)
        survives("report", "vision-mix", "--out", path, code=2)
        survives("export", "vision-mix", path, "--overwrite", code=2)
    assert len(table("out/inner")) == 4
    assert not {Path(name).name for name in zipfile.ZipFile("out/saved.zip").namelist()} & set(NAMES)


def test_an_export_names_what_keeps_it_from_being_replaced():
    api.push_sample("arena", vectors=False)
    api.export("arena-sample", "out")
    Path("out/checkpoint-500").mkdir()
    Path("out/data/mine.parquet").touch()
    assert "holds checkpoint-500, data/mine.parquet, which no" in run(
        "export", "arena-sample", "out", "--overwrite", code=2
    )


@pytest.mark.parametrize("format", ["hf", "argilla"])
def test_an_export_that_lists_no_files_is_known_by_their_names(format):
    api.push_sample(vectors=False)
    (api.export("visit-bench-sample", "out", format=format).path / FILE_LIST).unlink()
    Path("out/data/train.jsonl").write_text("mine")
    assert "data/train.jsonl" in run("export", "visit-bench-sample", "out", "--overwrite", code=2)
    Path("out/data/train.jsonl").unlink()
    assert api.export("visit-bench-sample", "out", overwrite=True).kept == 6


@pytest.mark.parametrize("place", ["argilla.db", "argilla.db-wal", "keys.json", "datasets/new", "images/new", ""])
def test_nothing_is_written_over_a_part_of_the_home(home, place):
    api.push_sample("arena", vectors=False)
    for command in (
        ["backup", "--overwrite"],
        ["export", "arena-sample", "--overwrite"],
        ["report", "arena-sample", "--out"],
    ):
        assert "is a part of the home" in run(*command, home / place, code=2)
    assert api.status()[0].records == 6


def test_a_folder_with_credentials_of_its_own_does_not_become_a_home(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "credentials.json").write_text("{}")
    with pytest.raises(api.InputError, match=r"has its own credentials\.json"):
        api.push_sample(home=project)
    assert [path.name for path in project.iterdir()] == ["credentials.json"]


def test_a_home_inside_the_home_is_left_to_itself(home):
    api.push("vision-mix", mix_file(2), vectors=False)
    api.backup("saved.zip")
    answer("vision-mix", [(item.id, 0, item.labels) for item in items("vision-mix")])
    api.restore("saved.zip", home=home / "restored")
    assert [api.status(home=path)[0].submitted for path in (home, home / "restored")] == [2, 0]


@pytest.mark.slow
def test_a_rerun_removes_what_a_killed_backup_left(home):
    api.push("vision-mix", mix_file(2), vectors=False)
    api.backup("first.zip")
    before = {*home.rglob("*"), *Path().iterdir()}
    assert dies_at(1, "backup", "killed.zip")
    assert list(Path().glob(".killed.zip*"))
    api.backup("first.zip", overwrite=True)
    assert {
        path for path in (*home.rglob("*"), *Path().iterdir()) if "-wal" not in path.name and "-shm" not in path.name
    } <= before


def test_a_restore_leaves_accounts_as_they_are_now_and_says_so(home):
    api.push("vision-mix", mix_file(2), vectors=False)
    api.add_users("leaving", "forgetful")
    api.backup("saved.zip")
    api.disable_users("leaving")
    api.add_users("newcomer")
    password = api.reset_users("forgetful", "owner")["owner"]
    accounts = api.list_users()
    printed = run("restore", "saved.zip")
    for words in ("added since the backup: newcomer", "Still disabled: leaving", "newer passwords: forgetful, owner"):
        assert words in printed
    assert (api.list_users(), Home().credentials.password) == (accounts, password)


def test_another_homes_backup_takes_no_account_away_unasked(tmp_path):
    api.push_sample("arena", vectors=False, home=tmp_path / "other")
    api.backup("other.zip", home=tmp_path / "other")
    api.add_users("person")
    assert "would remove the account person" in run("restore", "other.zip", code=2)
    assert "Removed: person" in run("restore", "other.zip", "--overwrite")
    assert len(exported("arena-sample", subset="all")[0]) == 6
