"""What a browser fetches without the API: Argilla's web UI, and our images."""

import base64
import gzip
import hashlib
import hmac
import mimetypes
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from workspace.embedded.server.context import home
from workspace.enrich.images import browser_ready
from workspace.home.images import image_path

FOREVER = "private, max-age=31536000, immutable"

_STATIC = Path(str(files("argilla_server"))) / "static"
_FILES = {path.relative_to(_STATIC).as_posix() for path in _STATIC.rglob("*") if path.is_file()}
_OUTSIDE_FONTS = re.compile(rb"@import url\(https://fonts\.googleapis\.com[^)]*\);")


def content_security_policy() -> str:
    """No inline handlers and no other hosts, whatever a record's text holds."""
    pages = (_content(name) for name in sorted(_FILES) if name.endswith(".html"))
    scripts = {script for page in pages for script in re.findall(rb"<script>(.*?)</script>", page, re.DOTALL)}
    hashes = " ".join(sorted(f"'sha256-{base64.b64encode(hashlib.sha256(s).digest()).decode()}'" for s in scripts))
    return (
        f"default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'self'; form-action 'self'; "
        "frame-ancestors 'self'"
    )


def ui(request: Request) -> Response:
    name = request.path_params["name"]
    name = name if name in _FILES else "index.html"  # the UI routes in the browser
    headers = {"Cache-Control": FOREVER if name.startswith("_nuxt/") else "no-cache", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(_content(name), headers=headers, media_type=mimetypes.guess_type(name)[0])
    return Response(
        _compressed(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=mimetypes.guess_type(name)[0]
    )


def picture(request: Request) -> Response:
    sha, token = request.path_params["sha"], request.path_params["token"]
    if (
        not hmac.compare_digest(token.encode(), home().image_token(sha).encode())
        or not image_path(home(), sha).exists()
    ):
        return PlainTextResponse("No such image", 404)
    content, media_type = browser_ready(image_path(home(), sha))
    return Response(content, media_type=media_type, headers={"Cache-Control": FOREVER})


def _content(name: str) -> bytes:
    return _OUTSIDE_FONTS.sub(b"", (_STATIC / name).read_bytes().replace(b"@@baseUrl@@", b""))


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_content(name), 4)
