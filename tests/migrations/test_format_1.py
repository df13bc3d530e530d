"""Homes and backups that release 0.1.0 wrote. Every later release has to pass this on the same files."""

import itertools
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from harness import servers
from harness.inputs import encoded, scene
from tests.crashes import dies_at
from tests.migrations.make_format_1 import observe
from tests.support import ROOT, Site, dataset, exported, items, pair_row, run, run_apart, table, write_csv
from workspace import api
from workspace.enrich import vectors
from workspace.home import Home
from workspace.sync import vectors as vector_step

HOMES = ROOT / "tests" / "homes"
THEN = json.loads((HOMES / "format-1-used.json").read_text())


@pytest.fixture
def old_home(tmp_path, monkeypatch):
    with zipfile.ZipFile(HOMES / "format-1-used.zip") as archive:
        archive.extractall(path := tmp_path / "old")
    monkeypatch.setenv("WORKSPACE_HOME", str(path))
    return path


def without_estimates(seen):
    """Error rates now allow for slips and have exact intervals. What the audit counted is the same."""
    report = {key: value for key, value in seen["report"].items() if key not in ("audit", "selection")}
    report["error_rates"] = {
        (origin, stage): (found["checked"], found["wrong"])
        for origin, stages in (report["error_rates"] or {}).items()
        for stage, found in stages.items()
    }
    return seen | {"report": report}


def assert_the_same_as_then():
    for name, then in THEN["datasets"].items():
        now = json.loads(json.dumps(observe(name), default=len))
        assert {vote.pop("kind") for vote in now["votes"]} <= {"source", "annotator", "lead"}
        for added in ("judges", "items", "overrides", "answers_an_hour", "next_steps", "missing"):
            del now["report"][added]
        for person in now["report"]["people"]:
            assert (person.pop("excluded"), person.pop("notes"), person.pop("accuracy")["of"]) == (False, 0, 0)
            del person["accepts_suggestions"], person["marks"]
        if name == "arena":  # the figures that release 0.1.0 did not have
            boards = ("leaderboard", "leaderboard_length_controlled", "unrated")
            assert [now["report"].pop(f"{key}_by_model") for key in boards] == [{}] * 3
            assert now["report"].pop("unrated") == []
        assert now["report"].pop("topics") == []  # until its next push
        assert without_estimates(now) == without_estimates(then), name
        for folder in (f"out-{name}", f"all-{name}"):
            shutil.rmtree(folder)
    assert [[account.username, account.disabled, account.answers] for account in api.list_users()] == THEN["accounts"]


def test_a_home_gives_the_same_exports_and_reports_and_says_that_it_is_upgraded(old_home):
    assert "Upgrading" in run_apart("status").stderr
    assert_the_same_as_then()
    assert "Upgrading" not in run_apart("status").stderr
    assert {path.name for path in old_home.glob("datasets/*/*.json*")} == {"manifest.json"}


def test_a_backup_does_too():
    api.restore(HOMES / "format-1-used.zip")
    assert_the_same_as_then()


def test_the_samples_open_whole():
    api.restore(HOMES / "format-1.zip")
    assert [(status.records, status.submitted) for status in api.status()] == [(6, 1), (8, 1), (8, 1)]
    for task in ("visit-bench", "vision-mix", "arena"):
        assert api.push_sample(task, vectors=False).added == 0
        assert exported(f"{task}-sample", subset="all")[0][0]["review"] != "unreviewed"


@pytest.mark.slow
def test_an_upgrade_can_be_killed_anywhere(old_home):
    """Each run gets further than the last, on what the last one left."""
    steps = next(step for step in itertools.count(1, 2) if not dies_at(step, "status"))
    assert steps > 7
    assert_the_same_as_then()
    assert len(list(old_home.glob("datasets/edited/*/*/"))) == 4  # rows and items, of two versions


def test_nothing_is_upgraded_under_a_running_server(old_home):
    with Home().lock("serve"):
        assert "Stop its server" in run("status", code=2)
    assert (old_home / "format-version").read_text() == "1\n"


def test_nothing_is_embedded_or_paid_for_again(old_home, monkeypatch):
    monkeypatch.setattr(
        vector_step, "embed", lambda model, texts: pytest.fail(texts[0]) if texts else vectors.embed(model, [])
    )
    monkeypatch.setenv("OPENAI_BASE_URL", THEN["model_url"])
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    for name, limit in (("vision-mix", 3), ("visit-bench", None)):
        assert (api.push(name).added, api.status(name)[0].has_vectors) == (0, True)
        plan = api.suggest(name, "judge", limit=limit, confirm=lambda plan: False).plan
        assert (plan.requests, plan.cached_requests > 0) == (0, True)


def push_own_pairs(*names, **options):
    """Push the dataset `edited` again, from where its source was."""
    api.status()
    edited = dataset("edited")
    for source in edited.manifest.sources:
        source.key = str(Path("own.csv").resolve())
    edited.save()
    rows = [{"image": name} | pair_row(f"Q{Path(name).stem}") for name in names]
    return api.push("vision-mix", write_csv("own.csv", rows), name="edited", vectors=False, **options)


def test_rows_of_an_earlier_version_stay_until_their_source_is_pushed_again(old_home):
    assert len(exported("edited", subset="all")[0]) == 3
    assert push_own_pairs("1.jpg", "2.jpg").withdrawn == 1
    assert [bool(row["image"]) for row in exported("edited", subset="all")[0]] == [True, True]


def test_a_picture_that_came_from_a_namesake_is_taken_back(old_home):
    api.status()
    taken = dataset("edited").images.path(items("edited")[0].pictures[0].sha).read_bytes()
    for folder, content in (("one", taken), ("other", encoded(scene(1)))):
        Path("photos", folder).mkdir(parents=True)
        Path("photos", folder, "1.jpg").write_bytes(content)
    push_own_pairs("1.jpg", "2.jpg", images="photos")
    assert [bool(row["image"]) for row in exported("edited", subset="all")[0]] == [False, True]


def test_a_record_deleted_under_the_old_release_stays_deleted(old_home):
    with closing(sqlite3.connect(old_home / "argilla.db")) as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("DELETE FROM records WHERE external_id = 'r2'")
    assert [(row["item_id"], row["reason"]) for row in exported("imported")[1]] == [("r2", "rejected")]


def test_the_server_rewrites_old_records_so_that_the_audit_is_blind(old_home):
    with servers.ours(old_home) as server:
        site = Site(server, old_home)
        servers.wait_until(lambda: dataset("vision-mix").manifest.done.get("queue"), server.process)
        blind = [
            record for record in site.records("vision-mix", ["suggestions", "vectors"]) if not record["suggestions"]
        ]
        assert len(blind) == 16
        assert all(r["vectors"]["preferred-answer-vector"] == r["vectors"]["prompt-vector"] for r in blind)
    assert len(table(api.export("vision-mix", "out").path, "votes")) == len(THEN["datasets"]["vision-mix"]["votes"])
