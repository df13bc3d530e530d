"""The real Hub clients against a stand-in for the Hub."""

import hashlib
import json
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from harness import servers
from tests.support import exported, http_server, mix_file, run_apart, visit_rows, write_csv
from workspace import api

COMMIT = "c" * 40


class Hub:
    def __init__(self):
        self.repos, self.private, self.downloads = {}, {}, []

    def __call__(self, request, body):
        path = unquote(urlsplit(request.path).path).removeprefix("/api").removeprefix("/datasets").strip("/").split("/")
        if path == ["repos", "create"]:
            asked = json.loads(body)
            repo = f"{asked['organization']}/{asked['name']}"
            self.repos.setdefault(repo, {})
            self.private.setdefault(repo, bool(asked.get("private") or asked.get("visibility") == "private"))
            return 200, {"url": f"http://{request.headers['Host']}/datasets/{repo}"}, {}
        if path == ["validate-yaml"]:
            return 200, {}, {}
        repo, action, name = "/".join(path[:2]), path[2:3], "/".join(path[4:])
        if (files := self.repos.get(repo)) is None:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        entries = [
            {"type": "file", "path": file, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for file, data in files.items()
        ]
        folders = [
            {"type": "directory", "path": folder, "oid": "0"}
            for folder in {file.rpartition("/")[0] for file in files}
            if folder
        ]
        if action == ["tree"]:
            deep = "recursive=true" in request.path.lower()
            return (
                200,
                [e for e in entries + folders if e["path"].rpartition("/")[0] == name or (deep and not name)],
                {},
            )
        if action == ["paths-info"]:
            return 200, [entry for entry in entries + folders if entry["path"] in unquote(body.decode())], {}
        if action == ["resolve"]:
            if name not in files:
                return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": COMMIT}
            self.downloads += [name] * (request.command == "GET")
            return 200, files[name], {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(files[name]).hexdigest()}
        if action == ["preupload"]:
            return (
                200,
                {
                    "files": [
                        {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False}
                        for f in json.loads(body)["files"]
                    ]
                },
                {},
            )
        if action == ["commit"]:
            files |= {
                line["value"]["path"]: b"" for line in map(json.loads, body.splitlines()) if line["key"] == "file"
            }
            return (
                200,
                {"commitUrl": f"http://{request.headers['Host']}/datasets/{repo}/commit/{COMMIT}", "commitOid": COMMIT},
                {},
            )
        return (
            200,
            {
                "id": repo,
                "sha": COMMIT,
                "private": self.private.get(repo, False),
                "siblings": [{"rfilename": f} for f in files],
            },
            {},
        )


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http_server(stand_in := Hub()) as url:
        for key, value in {
            "HF_ENDPOINT": url,
            "HF_HOME": tmp_path / "hub-cache",
            "HF_TOKEN": "t",
            "HF_HUB_DISABLE_XET": 1,
        }.items():
            monkeypatch.setenv(key, str(value))
        yield stand_in


def succeeds(*arguments):
    done = run_apart(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_visit_bench_comes_from_the_hub_by_default_as_an_image_folder(hub):
    rows = [{"file_name": row.pop("image")} | row for row in visit_rows(3)]
    files = {f"test/{row['file_name']}": Path(row["file_name"]).read_bytes() for row in rows}
    hub.repos["mlfoundations/VisIT-Bench"] = files | {"test/metadata.csv": write_csv("metadata.csv", rows).read_bytes()}
    succeeds("push", "visit-bench", "--no-vectors")
    images = [row["image"] for row in exported("visit-bench")[0]]
    assert {f"test/{image['path']}": image["bytes"] for image in images} == files


def test_a_limit_fetches_only_the_shards_that_it_reaches(hub):
    hub.repos["team/pairs"] = {
        f"data/train-0000{n}-of-00002.parquet": mix_file(5, seed=n).read_bytes() for n in range(2)
    }
    assert "3 records" in succeeds("push", "vision-mix", "team/pairs", "--limit", 3, "--no-vectors")
    assert set(hub.downloads) == {"data/train-00000-of-00002.parquet"}
    assert "10 records" in succeeds("push", "vision-mix", "team/pairs", "--no-vectors")


def test_a_dataset_that_argilla_exported_to_the_hub(hub):
    api.push_sample("arena", vectors=False)
    out = api.export("arena-sample", "out", format="argilla", subset="all").path
    hub.repos["team/judged"] = {
        path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()
    }
    assert "judged: 6 records" in succeeds("push", "team/judged")


def test_an_unknown_dataset_or_an_unreachable_hub_gets_one_message(hub):
    unknown = run_apart("push", "arena", "team/absent")
    away = run_apart("push", "arena", env=os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{servers.free_port()}"})
    assert (unknown.returncode, "Check the name" in unknown.stderr) == (2, True), unknown.stderr
    assert (away.returncode, "give its file or folder" in away.stderr, "Traceback" in away.stderr) == (2, True, False)


def test_an_upload_is_private_and_never_lands_in_a_public_or_full_repository_unasked(hub):
    api.push_sample(vectors=False)
    succeeds("export", "visit-bench-sample", "out", "--push-to-hub", "team/cleaned")
    assert hub.private["team/cleaned"]
    assert set(hub.repos["team/cleaned"]) == {"README.md", "data/train-00000.parquet", "dropped/train-00000.parquet"}
    assert (
        "already has files"
        in run_apart("export", "visit-bench-sample", "again", "--push-to-hub", "team/cleaned").stderr
    )
    hub.repos["team/open"], hub.private["team/open"] = {}, False
    assert "is public" in run_apart("export", "visit-bench-sample", "open", "--push-to-hub", "team/open").stderr
    assert hub.repos["team/open"] == {}
