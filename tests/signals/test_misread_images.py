"""Images that a trainer would decode wrongly."""

import msgspec
import numpy as np
import pytest
from PIL import Image, ImageDraw

from harness.inputs import encoded, mix_row, scene
from tests.signals.test_checks import found, push_mix
from tests.support import dataset, exported, items
from workspace import api
from workspace.enrich.images import inspect

SHADES = np.asarray(scene(0).convert("L"))


def written(ink, ground):
    image = Image.new("RGBA", (200, 80), ground)
    ImageDraw.Draw(image).text((10, 20), "2x = 8", ink, font_size=30)
    return image


def cut_out():
    image, mask = scene(0), Image.new("L", (96, 96))
    ImageDraw.Draw(mask).rectangle([30, 30, 60, 60], 255)
    image.putalpha(mask)
    return image


@pytest.mark.parametrize(
    ("image", "kind", "said"),
    [
        (written("black", (0, 0, 0, 0)), "PNG", "loses"),
        (written("white", (255, 255, 255, 0)), "PNG", "loses"),
        (written("black", (0, 0, 0, 0)).convert("LA"), "PNG", "loses"),
        (cut_out(), "PNG", "hides"),
        (Image.fromarray(SHADES.astype(np.uint16) * 16), "PNG", "8 bits"),
        (Image.fromarray(SHADES.astype(np.uint16) * 257), "TIFF", "8 bits"),
        (Image.fromarray(SHADES.astype(np.float32) / 255), "TIFF", "8 bits"),
        (Image.fromarray(SHADES.astype(np.uint16)), "PNG", ""),
        (written("black", (255, 255, 255, 0)), "PNG", ""),
        (scene(0).convert("RGBA"), "PNG", ""),
        (scene(0).convert("CMYK"), "JPEG", ""),
        (scene(0).convert("P"), "GIF", ""),
    ],
)
def test_only_what_a_trainer_loses_or_gains_counts(image, kind, said):
    facts, _ = inspect(encoded(image, kind))
    assert (facts.problem, bool(facts.misread), said in facts.misread) == ("", bool(said), True)


def test_they_are_flagged_and_kept_even_if_their_facts_are_from_the_first_release():
    pictures = [written("black", (0, 0, 0, 0)), scene(1).resize((8040, 40)), scene(2).resize((8000, 40))]
    push_mix([mix_row(encoded(picture, "PNG"), f"Q{n}", "A.", "B.") for n, picture in enumerate(pictures)])
    flagged = {(0, "image-misread"), (1, "image-misread")}
    assert (found("mix"), len(exported("mix")[0])) == (flagged, 3)

    images, sha = dataset("mix").images, items("mix")[0].pictures[0].sha
    then = msgspec.structs.asdict(images.facts([sha])[sha])
    del then["misread"]
    images._facts.put({sha: msgspec.msgpack.encode(then)})
    api.check("mix")
    assert found("mix") == flagged
