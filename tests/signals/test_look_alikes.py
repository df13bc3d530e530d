"""Pictures that look alike are dropped only where they are one picture."""

import io
import json
import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from harness import drawings
from harness.inputs import encoded, mix_row, scene
from tests.signals.test_checks import CHANGES, fingerprints, found, push_mix
from tests.support import exported, own_settings, reasons, write_csv
from workspace import api
from workspace.signals import copies, originals
from workspace.signals.likeness import Pixels, likeness
from workspace.signals.sketches import Sketcher, closest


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


def cropped(picture):
    """By 8% of its width and 7% of its height, unevenly."""
    return picture.crop((picture.width // 50, picture.height // 20, picture.width * 0.94, picture.height * 0.98))


@pytest.mark.parametrize("template", [drawings.table, drawings.inbox, drawings.line_chart, drawings.ledger])
def test_a_cropped_drawing_is_proposed_either_way_and_confirmed(template):
    whole, crop = template(42), cropped(template(42))
    prints = fingerprints([whole, crop, ImageOps.mirror(crop), drawings.receipt(1), scene(0)])
    assert copies.group_copies(prints, 0.8)[0].tolist() == [0, 0, 0, 3, 4]
    assert sorted(match.second for match in copies.copies_of(prints[:1], prints[1:], 0.8)) == [0, 1]
    assert len(copies.copies_of(prints[1:2], prints[:1], 0.8)) == 1
    assert likeness(stored(whole), Pixels(crop)) == (False, False)
    assert likeness(stored(template(43)), Pixels(crop)) is None


@pytest.mark.parametrize("template", [drawings.receipt, drawings.table, drawings.line_chart])
def test_a_digit_outweighs_compression_in_the_ranking(template):
    pictures = [template(number) for number in range(30, 50)]
    family = [stored(picture, kind=("PNG", "JPEG")[place % 2]) for place, picture in enumerate(pictures)]
    changed = [stored(pictures[2], quality=40), stored(pictures[9].reduce(2)), Pixels(cropped(pictures[15]))]
    sketcher = Sketcher(family[0], family[::2])
    ranked = closest(sketcher.sketches(changed), sketcher.sketches(family), np.full(3, len(family)))
    assert all(own in likeliest[: originals.TRIES] for own, likeliest in zip((2, 9, 15), ranked, strict=True))


def test_many_copies_of_each_look_alike_leave_one_of_each():
    pictures = [drawings.triangle(number) for number in (10, 27, 44)]
    files = [encoded(picture, "PNG") for picture in pictures]
    files += [encoded(picture, quality=quality) for picture in pictures for quality in range(50, 62)]
    push_mix([mix_row(file, "Is it so?", "Yes.", "No.") for file in files])
    assert found("mix") == {(number, "near-duplicate") for number in range(3, len(files))}


def test_a_moved_line_shows_in_a_halved_chart():
    assert likeness(stored(drawings.line_chart(82)), stored(drawings.line_chart(72).reduce(2))) is None


def test_a_dense_table_is_a_drawing_and_its_look_alike_no_possible_leak():
    push_benchmark([drawings.ledger(1)])
    push_mix([row(drawings.ledger(2))])
    assert found("mix") == set()


@pytest.mark.parametrize("size", [(5, 4), (900, 6), (7, 500)])
def test_look_alikes_of_any_shape_can_be_ranked(size):
    sizes = [size, (size[0] - 1, size[1]), (size[0] * 2, size[1] * 2), (64, 64)]
    family = [Pixels(scene(0).resize(each)) for each in sizes]
    sketches = Sketcher(family[0], family).sketches(family)
    assert [sorted(each) for each in closest(sketches, sketches, np.arange(4))][:2] == [[], [0]]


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
    assert (found("mix"), 40 <= len(compared) <= (originals.TRIES + 1) * 40) == (set(), True)


@pytest.mark.slow
def test_copies_of_real_photos_that_the_limits_were_not_set_on(shared):
    paths = sorted((shared / "visit_bench/images").iterdir())[1::6]
    photos = [Image.open(path).convert("RGB").resize((200, 200)) for path in paths]
    copies = [likeness(Pixels(photo), stored(change(photo))) for photo in photos for change in CHANGES.values()]
    assert sum(map(bool, copies)) >= 0.95 * len(copies)
