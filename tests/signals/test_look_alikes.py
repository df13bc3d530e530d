"""Pictures that look alike are dropped only where they are one picture."""

import io
import json
import random

import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from harness import drawings
from harness.inputs import encoded, mix_row, scene
from tests.signals.test_checks import CHANGES, found, push_mix
from tests.support import exported, own_settings, reasons, write_csv
from workspace import api
from workspace.signals import originals
from workspace.signals.likeness import Pixels, likeness


def row(picture, chosen="Yes.", rejected="No.", prompt="Is it so?"):
    return mix_row(encoded(picture, "PNG"), prompt, chosen, rejected)


def push_benchmark(pictures):
    push_mix(map(row, pictures), "test", own_settings("vision-mix", lambda settings: settings.update(benchmark=True)))


def stored(picture, **options):
    return Pixels(Image.open(io.BytesIO(encoded(picture, **options))).convert("RGB"))


@pytest.mark.parametrize("template", drawings.TUNED_ON + drawings.HELD_OUT)
def test_the_next_drawing_is_no_copy_and_a_recompressed_one_is(template):
    number = random.Random(template.__name__).randrange(99)
    original = Pixels(template(number))
    assert likeness(original, stored(template(number), quality=60)) == (False, False)
    assert likeness(original, stored(template(number + 1), quality=60)) is None


def test_opposite_preferences_on_similar_pictures_are_only_flagged():
    pairs = [
        (drawings.bars(12), drawings.bars(21)),
        (drawings.disc(0), drawings.disc(1)),
        (scene(0, 200), ImageOps.mirror(scene(0, 200))),
        (scene(1, 200), scene(1, 200).convert("L")),
        (scene(2, 200), ImageEnhance.Brightness(scene(2, 200)).enhance(0.7)),
    ]
    push_mix([each for one, other in pairs for each in (row(one), row(other, "No.", "Yes."))])
    assert found("mix") == {(number, "possible-contradiction") for number in range(10)}
    assert len(exported("mix")[0]) == 10


def test_three_o_clock_is_no_copy_of_nine():
    push_mix([row(drawings.clock(36)), row(drawings.clock(108))])
    assert found("mix") == set()


@pytest.mark.slow
def test_a_copy_is_found_among_its_look_alikes():
    tables = [drawings.table(number) for number in range(10, 18)]
    smaller = [table.resize((360, 240)) for table in tables]
    push_mix([*map(row, tables), row(smaller[5]), row(smaller[6], "No.", "Yes.")])
    assert reasons(exported("mix")[1]) == {"near-duplicate": 1, "contradiction": 2}
    assert {(8, "near-duplicate"), (6, "contradiction"), (9, "contradiction")} <= found("mix")

    push_benchmark(tables[:5])
    push_mix([row(table, prompt=f"Question {number}?") for number, table in enumerate(smaller)], "train")
    assert found("train") == {(number, "benchmark-leak") for number in range(5)}


def test_an_item_with_several_pictures_is_a_copy_only_if_each_is():
    pictures = {"photo": scene(0, 200), "small": scene(0, 200).reduce(2), "a": drawings.bars(1), "b": drawings.bars(2)}
    for name, picture in pictures.items():
        picture.save(f"{name}.png")
    shown = [["photo.png", "a.png"], ["photo.png", "b.png"], ["small.png", "a.png"], ["a.png", "photo.png"]]
    texts = {"instruction": "Compare.", "gpt4_prediction": "They differ.", "images_dense_captions": '["One.", "Two."]'}
    api.push("visit-bench", write_csv("a.csv", [texts | {"images": json.dumps(s)} for s in shown]), vectors=False)
    assert found("visit-bench") == {(2, "near-duplicate")}


def test_a_retouched_photo_of_a_benchmark_is_flagged():
    retouched = scene(0, 200)
    ImageDraw.Draw(retouched).text((90, 90), "42", "white")
    push_benchmark([scene(0, 200)])
    push_mix([row(retouched)])
    assert (found("mix"), exported("mix")[1]) == ({(0, "possible-leak")}, [])


def test_each_look_alike_is_compared_with_only_a_few(monkeypatch):
    compared = []
    monkeypatch.setattr(originals, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    push_mix([row(drawings.triangle(number)) for number in range(40)])
    assert (found("mix"), 40 <= len(compared) <= 3 * 40) == (set(), True)


@pytest.mark.slow
def test_copies_of_real_photos_that_the_limits_were_not_set_on(shared):
    paths = sorted((shared / "visit_bench/images").iterdir())[1::6]
    photos = [Image.open(path).convert("RGB").resize((200, 200)) for path in paths]
    copies = [likeness(Pixels(photo), stored(change(photo))) for photo in photos for change in CHANGES.values()]
    assert sum(map(bool, copies)) >= 0.95 * len(copies)
