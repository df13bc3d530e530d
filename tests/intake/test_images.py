import io
import socket
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from harness.inputs import encoded, scene
from harness.stand_in import http_server
from tests.support import exported, items, ratings, reasons, run, visit_rows, write_csv
from workspace import api, limits
from workspace.enrich.images import inspect
from workspace.home import Home
from workspace.home.images import image_path
from workspace.sources import download
from workspace.sources.download import Downloader, is_public
from workspace.sources.image_names import MissingImageError

PHOTO = encoded(scene(7))


def test_a_missing_or_broken_image_says_so_and_a_later_push_fills_it_in(either, name):
    rows = visit_rows(3)
    whole = Path("1.jpg").read_bytes()
    Path("0.jpg").rename("later.jpg")
    Path("1.jpg").write_bytes(whole[: len(whole) // 2])
    either.push("visit-bench", write_csv("rows.csv", rows), name=name)
    missing, broken, _ = records = either.records(name)
    assert "Image missing: 0.jpg" in missing["fields"]["image"]
    assert "Image broken: 1.jpg is damaged or cut short" in broken["fields"]["image"]
    assert reasons(exported(name)[1]) == {"image-missing": 1, "image-broken": 1}
    either.owner(name).answer(missing, ratings()).raise_for_status()

    Path("later.jpg").rename("0.jpg")
    Path("1.jpg").write_bytes(whole)
    result = either.push("visit-bench", "rows.csv", name=name)
    assert (result.added, result.updated) == (0, 2)
    assert [(r["id"], "<img" in r["fields"]["image"]) for r in either.records(name)] == [
        (r["id"], True) for r in records
    ]
    assert [row["review"] for row in exported(name)[0]] == ["confirmed", "unreviewed", "unreviewed"]


@pytest.fixture
def host():
    hits = Counter()

    def respond(request, body):
        hits[request.path] += 1
        first = hits[request.path] == 1
        return {
            "/flaky": (503, b"", {}) if first else (200, PHOTO, {}),
            "/cut-once": (200, PHOTO[:100] if first else PHOTO, {"Content-Length": len(PHOTO)}),
            "/cut": (200, PHOTO[:100], {"Content-Length": len(PHOTO)}),
            "/moved": (302, b"", {"Location": "/photo"}),
            "/loop": (302, b"", {"Location": "/loop"}),
            "/photo": (200, PHOTO, {}),
            "/page": (200, b"<html>", {}),
        }.get(request.path, (404, b"", {}))

    with http_server(respond) as url:
        yield url, hits


def with_urls(url, *paths):
    return write_csv(
        "rows.csv", [row | {"image": url + path} for row, path in zip(visit_rows(len(paths)), paths, strict=True)]
    )


def test_downloads_retry_and_never_keep_a_part(host):
    url, hits = host
    source = with_urls(url, "/flaky", "/cut-once", "/moved", "/cut", "/loop", "/absent", "/page")
    api.push("visit-bench", source, allow_private_urls=True, vectors=False)
    kept, dropped = exported("visit-bench")
    assert [row["image"]["bytes"] for row in kept] == [PHOTO] * 3
    assert reasons(dropped) == {"image-missing": 3, "image-broken": 1}
    api.push("visit-bench", source, allow_private_urls=True, vectors=False)
    assert (hits["/flaky"], hits["/absent"]) == (2, 2)


@pytest.mark.parametrize("options", [[], ["--images", ".", "--allow-private-urls"]])
def test_nothing_is_downloaded_from_a_private_address_or_beside_a_folder(host, options):
    url, hits = host
    printed = run("push", "visit-bench", with_urls(url, "/photo"), "--no-vectors", *options)
    assert ("not found in the image folder" if options else "--allow-private-urls") in printed
    assert not hits


def test_which_addresses_are_public():
    private = [
        "127.0.0.1",
        "10.0.0.1",
        "192.168.1.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "::ffff:10.0.0.1",
        "fd00::1",
    ]
    assert not any(map(is_public, private))
    assert is_public("93.184.215.14")


def test_a_download_goes_to_the_address_that_was_checked_and_so_does_each_redirect(host, monkeypatch):
    url, hits = host
    lookups, resolve = [], socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda name, *a, **k: lookups.append(name) or resolve("127.0.0.1", *a, **k)
    )
    verdicts = iter([True, False])
    monkeypatch.setattr(download, "is_public", lambda address: next(verdicts))
    with pytest.raises(MissingImageError, match="private address"):
        Downloader(allow_private=False).read(url.replace("127.0.0.1", "photos.test") + "/moved")
    assert (lookups, dict(hits)) == (["photos.test", "127.0.0.1", "photos.test"], {"/moved": 1})


def test_a_download_past_the_limit_is_refused(host, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_BYTES", 100)
    with pytest.raises(MissingImageError, match="larger than the limit"):
        Downloader(allow_private=True).read(host[0] + "/photo")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"])
def test_every_format_is_read_and_is_broken_when_cut_short(kind):
    content = encoded(scene(1), kind)
    assert (inspect(content)[0].format, inspect(content)[0].problem) == (kind, "")
    assert inspect(content[: len(content) * 2 // 3])[0].problem


def test_a_drawing_on_a_transparent_ground_is_not_blank():
    drawing = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    drawing.paste((0, 0, 0, 255), (10, 10, 30, 50))
    assert inspect(encoded(drawing, "PNG"))[0].contrast > 200


def test_an_exported_image_keeps_its_rotation():
    exif = Image.Exif()
    exif[0x0112] = 6
    rows = visit_rows(1)
    Path("0.jpg").write_bytes(encoded(scene(0), exif=exif))
    api.push("visit-bench", write_csv("rows.csv", rows), vectors=False)
    assert Image.open(io.BytesIO(exported("visit-bench")[0][0]["image"]["bytes"])).getexif()[0x0112] == 6


def test_an_image_lost_from_the_home_stops_the_export_until_a_push_repairs_it():
    api.push_sample(vectors=False)
    image_path(Home(), items("visit-bench-sample")[0].pictures[0].sha).write_bytes(b"")
    assert "Push its source again" in run("export", "visit-bench-sample", "out", code=1)
    assert not Path("out").exists()
    api.push_sample(vectors=False)
    assert api.export("visit-bench-sample", "out").kept == 6
