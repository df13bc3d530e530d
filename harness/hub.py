"""A stand-in for the Hugging Face Hub, with the real one's habits: pages, redirects, gates and 401 for no such name."""

import base64
import hashlib
import json
import zlib
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from harness.stand_in import Reply

PAGE_ENTRIES = 50

Files = dict[str, bytes]


class Hub:
    """A `respond` function for `harness.stand_in.http_server`."""

    def __init__(self) -> None:
        self.repos: dict[str, Files] = {}
        self.private: dict[str, bool] = {}
        self.moved: dict[str, str] = {}
        self.gated: set[str] = set()
        # Files that can be neither fetched nor stored.
        self.failing: set[str] = set()
        # What the listing says of a file, in place of its real size.
        self.sizes: dict[str, int] = {}
        self.downloads: list[str] = []

    def commit(self, repo: str) -> str:
        return hashlib.sha1(repr(sorted((n, _oid(data)) for n, data in self.repos[repo].items())).encode()).hexdigest()

    def download(self, repo: str, folder: Path) -> Path:
        """Lay a repository out as `hf download --local-dir` does."""
        bookkeeping = {f".cache/huggingface/download/{name}.metadata": b"" for name in self.repos[repo]}
        for name, data in (self.repos[repo] | bookkeeping).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return folder

    def __call__(self, request: BaseHTTPRequestHandler, body: bytes) -> Reply:
        path = unquote(urlsplit(request.path).path).removeprefix("/api").removeprefix("/datasets").strip("/").split("/")
        if path == ["repos", "create"]:
            return self._create(request, json.loads(body))
        if path == ["validate-yaml"]:
            return 200, {}, {}
        repo, action, name = "/".join(path[:2]), "".join(path[2:3]), "/".join(path[4:])
        if repo in self.moved:
            return 307, b"", {"Location": request.path.replace(repo, self.moved[repo])}
        if repo not in self.repos:
            return 401, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        routes = {"tree": self._tree, "resolve": self._resolve, "preupload": self._preupload, "commit": self._commit}
        return routes.get(action, self._info)(request, repo, name, body)

    def _create(self, request: BaseHTTPRequestHandler, asked: dict[str, Any]) -> Reply:
        repo = f"{asked['organization']}/{asked['name']}"
        self.repos.setdefault(repo, {".gitattributes": b""})
        self.private.setdefault(repo, bool(asked.get("private") or asked.get("visibility") == "private"))
        return 200, {"url": f"http://{request.headers['Host']}/datasets/{repo}"}, {}

    def _info(self, request: BaseHTTPRequestHandler, repo: str, name: str, body: bytes) -> Reply:
        return 200, {"id": repo, "sha": self.commit(repo), "private": self.private.get(repo, False)}, {}

    def _tree(self, request: BaseHTTPRequestHandler, repo: str, name: str, body: bytes) -> Reply:
        files = self.repos[repo]
        folders = sorted({file.rpartition("/")[0] for file in files} - {""})
        entries: list[dict[str, Any]] = [{"type": "directory", "path": folder, "oid": "0"} for folder in folders]
        for file, data in files.items():
            entries.append({"type": "file", "path": file, "size": self.sizes.get(file, len(data)), "oid": _oid(data)})
        url = urlsplit(request.path)
        start = int(parse_qs(url.query).get("cursor", ["0"])[0])
        end = start + PAGE_ENTRIES
        link = f'<http://{request.headers["Host"]}{url.path}?recursive=true&cursor={end}>; rel="next"'
        return 200, entries[start:end], {"Link": link} if end < len(entries) else {}

    def _resolve(self, request: BaseHTTPRequestHandler, repo: str, name: str, body: bytes) -> Reply:
        if repo in self.gated and name != "README.md":
            return 403, {}, {"X-Error-Code": "GatedRepo"}
        if name in self.failing:
            return 400, {}, {}
        headers = {"X-Repo-Commit": self.commit(repo)}
        if name not in self.repos[repo]:
            return 404, {}, headers | {"X-Error-Code": "EntryNotFound"}
        if request.command == "GET":
            self.downloads.append(name)
        return 200, self.repos[repo][name], headers | {"ETag": _oid(self.repos[repo][name])}

    def _preupload(self, request: BaseHTTPRequestHandler, repo: str, name: str, body: bytes) -> Reply:
        names = [file["path"] for file in json.loads(body)["files"]]
        return 200, {"files": [{"path": path, "uploadMode": "regular", "shouldIgnore": False} for path in names]}, {}

    def _commit(self, request: BaseHTTPRequestHandler, repo: str, name: str, body: bytes) -> Reply:
        changes = [(line["key"], line["value"]) for line in map(json.loads, body.splitlines())]
        if any(change.get("path") in self.failing for _, change in changes):
            return 400, {"error": "The commit was refused"}, {}
        for kind, change in changes:
            if kind == "file":
                self.repos[repo][change["path"]] = base64.b64decode(change["content"])
            elif kind == "deletedFile":
                del self.repos[repo][change["path"]]
        commit = self.commit(repo)
        url = f"http://{request.headers['Host']}/datasets/{repo}/commit/{commit}"
        return 200, {"commitUrl": url, "commitOid": commit}, {}


def _oid(data: bytes) -> str:
    return f"{zlib.crc32(data):040x}"
