"""What a record's HTML and its pictures show, on any server."""

import io
import re
import struct
import zlib
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from workspace.display import html, screens
from workspace.enrich.images import browser_ready, preview
from workspace.model import Message


def words(shown):
    return unescape(re.sub(r"<[^>]*>", "", shown))


@pytest.mark.parametrize(
    ("prompt", "images", "shown"),
    [
        ("<image>\nWhat is this?", 1, "What is this?"),
        ("What is this?\n<image>", 1, "What is this?"),
        ("Is <image> a cat?", 1, "Is [Image] a cat?"),
        ("Is <image> older than <image>?", 2, "Is [Image 1] older than [Image 2]?"),
        ("<image>\nWhat does SVG's <image> do?", 1, "What does SVG's <image> do?"),
        ("<image> is a tag of what?", 0, "<image> is a tag of what?"),
    ],
)
def test_an_image_tag_goes_only_where_it_stands_for_a_picture(prompt, images, shown):
    assert words(html.prompt(prompt, images)) == shown


@given(st.text(st.sampled_from("`\n <>&$*aש") | st.characters(categories=["L", "N", "P", "S"])))
def test_every_character_of_an_answer_is_in_its_record(text):
    assert words(html.answer(text)) == text


def test_one_conversation_can_be_shown_alone_with_its_picture():
    side = [Message("user", "<image>\nWhat?"), Message("assistant", "That.")]
    shown = screens.conversations([side], False, [html.ShownImage("/p")])
    assert (words(shown), shown.count("<img")) == ("User, turn 1What?AnswerThat.", 1)


def halves(content):
    shades = np.asarray(Image.open(io.BytesIO(content)).convert("L"), float)
    return shades[:, :8].mean(), shades[:, -8:].mean()


def two_tone(left, right, kind):
    return np.array([[left] * 16 + [right] * 16] * 16, kind)


def write_deep_colour_png(path, values):
    """Pillow cannot."""

    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = struct.pack(">IIBBBBB", values.shape[1], values.shape[0], 16, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row.tobytes() for row in values))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))


def test_deep_pictures_use_the_whole_range_from_black_to_white():
    Image.fromarray(two_tone(0, 4000, np.uint16)).save("twelve-bit.png")
    Image.fromarray(two_tone(0, 0.5, np.float32)).save("floats.tiff")
    write_deep_colour_png(Path("colour.png"), two_tone([0] * 3, [4000] * 3, ">u2"))
    for name in ("twelve-bit.png", "floats.tiff", "colour.png"):
        assert halves(browser_ready(Path(name))[0]) == pytest.approx((0, 255), abs=3)


@pytest.mark.parametrize("ink", [0, 255])
def test_a_preview_puts_a_drawing_on_a_ground_that_shows_it(ink):
    Image.fromarray(two_tone([0, 0, 0, 0], [ink, ink, ink, 255], np.uint8)).save("drawing.png")
    ground, drawn = halves(preview(Path("drawing.png"), 64))
    assert abs(ground - drawn) > 100
    assert browser_ready(Path("drawing.png")) == (Path("drawing.png").read_bytes(), "image/png")
