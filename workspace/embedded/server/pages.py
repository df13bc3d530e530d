"""What a browser fetches without the API: Argilla's web UI with our mends, and our images."""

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
_MENDS = sorted(path for path in Path(__file__).with_name("mends").iterdir() if path.suffix in (".js", ".css"))
# Named after their content, so that a browser keeps them until they change.
_MENDS_FOLDER = f"mends/{hashlib.sha256(b''.join(map(Path.read_bytes, _MENDS))).hexdigest()[:12]}"
_FILES = {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.is_file()}
_FILES |= {f"{_MENDS_FOLDER}/{path.name}": path for path in _MENDS}
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}  # a module must have its type, and a system's may differ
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
    keep = FOREVER if name.startswith(("_nuxt/", "mends/")) else "no-cache"
    headers = {"Cache-Control": keep, "Vary": "Accept-Encoding"}
    media_type = _MEDIA_TYPES.get(_FILES[name].suffix) or mimetypes.guess_type(name)[0]
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(_content(name), headers=headers, media_type=media_type)
    return Response(_compressed(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type)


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
    content = _OUTSIDE_FONTS.sub(b"", _FILES[name].read_bytes().replace(b"@@baseUrl@@", b""))
    return _mended(content) if name.endswith(".html") else content


def _mended(page: bytes) -> bytes:
    """Add our script and stylesheet. Deferred scripts run in order, so ours is in place before the UI starts."""
    folder = f"/{_MENDS_FOLDER}"
    tags = [f'<link rel="modulepreload" href="{folder}/{path.name}">' for path in _MENDS if path.suffix == ".js"]
    tags.append(f'<link rel="stylesheet" href="{folder}/screen.css">')
    tags.append(f'<script type="module" src="{folder}/main.js"></script>')
    page = page.replace(b"<script src=", b"<script defer src=")
    return page.replace(b"</head>", "".join(tags).encode() + b"</head>", 1)


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_content(name), 4)
