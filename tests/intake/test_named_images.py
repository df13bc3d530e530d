"""A row that names its image gets that picture and no other."""

import os
from pathlib import Path

import pytest

from harness.inputs import encoded, scene
from tests.support import answer, exported, items, pair_row, reasons, run, write_csv
from workspace import api
from workspace.sources.image_names import ImageFolder, MissingImageError


def photo(path, seed):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content := encoded(scene(seed)))
    return content


def naming(path, *names, **columns):
    Path(path).parent.mkdir(exist_ok=True)
    return write_csv(path, [pair_row("What is it?", image=name, **columns) for name in names])


def push(*sources, **options):
    return api.push("vision-mix", *sources, vectors=False, **options)


def pictures():
    return [row["image"]["bytes"] for row in exported("vision-mix")[0]]


@pytest.mark.parametrize(
    ("files", "root", "names", "found"),
    [
        (["in/train/1.jpg", "in/val/1.jpg"], "in", ["./data/val/1.jpg"], "in/val/1.jpg"),
        (["in/train/1.jpg", "in/val/1.jpg"], "in", ["C:\\photos\\train\\1.jpg"], "in/train/1.jpg"),
        (["in/a b.jpg"], "in", ["https://host.example/x/a%20b.jpg?size=2"], "in/a b.jpg"),
        (["in/deep/1.jpg"], "in", ["https://host.example/x/1.jpg"], "in/deep/1.jpg"),
        (["in/cats/1.jpg", "in/dogs/2.jpg"], "in", ["https://host.example/dogs/1.jpg"], None),
        (["in/cats/1.jpg"], "in", ["https://host.example/dogs/1.jpg", "https://host.example/cats/2.jpg"], None),
        (["in/deep/1.jpg"], "in", ["1.jpg"], "in/deep/1.jpg"),
        (["in/1.jpg", "in/old/1.jpg"], "in", ["1.jpg"], "in/1.jpg"),
        (["coco/train2014/1.jpg"], "coco", ["./data/coco/1.jpg"], "coco/train2014/1.jpg"),
        (["val/1.jpg"], "val", ["val/1.jpg", "train/1.jpg"], "val/1.jpg"),
        (["in/val/1.jpg"], "in", ["train/1.jpg"], None),
        (["in/val/1.jpg"], "in", ["https://host.example/train/1.jpg"], None),
        (["in/2017/val/1.jpg"], "in", ["2014/val/1.jpg"], None),
        (["in/train/1.jpg", "in/val/1.jpg"], "in", ["1.jpg"], None),
        (["in/1.jpg"], "in", ["train/1.jpg", "val/1.jpg"], None),
        (["coco/val/1.jpg", "coco/train/2.jpg"], "coco/val", ["train/1.jpg"], None),
        (["in/2.jpg", "1.jpg"], "in", ["../1.jpg"], None),
        (["in/2.jpg", "1.jpg"], "in", ["%2e%2e/1.jpg"], None),
        (["in/2.jpg"], "in", ["a\0b"], None),
    ],
)
def test_a_name_matches_only_where_its_own_folders_agree(files, root, names, found):
    for file in files:
        photo(file, 0)
    folder = ImageFolder(Path(root), names)
    if found:
        assert folder.locate(names[0]) == Path(found).resolve()
    else:
        with pytest.raises(MissingImageError):
            folder.locate(names[0])


def test_no_name_reaches_outside_its_folder():
    photo("outside.jpg", 0)
    source = naming("in/rows.csv", "../outside.jpg", str(Path("outside.jpg").resolve()), "link.jpg")
    Path("in/link.jpg").symlink_to(Path("outside.jpg").resolve())
    assert [sum(push(source, images=images).missing_images.values()) for images in (None, "in")] == [3, 3]


def test_an_absent_picture_does_not_get_its_namesakes():
    val = photo("coco/val/0001.jpg", 1)
    assert "namesakes" in run(
        "push", "vision-mix", naming("rows.csv", "train/0001.jpg", "val/0001.jpg"), "--images", "coco", "--no-vectors"
    )
    assert (pictures(), reasons(exported("vision-mix")[1])) == ([val], {"image-missing": 1})


def test_a_folder_is_only_for_the_source_that_it_is_given_with():
    push(naming("a.csv", "1.jpg", note="a"), write_csv("c.csv", [pair_row("Another?", image="1.jpg")]))
    theirs = photo("photos/1.jpg", 1)
    push(write_csv("b.csv", [pair_row("A third?", image="1.jpg")]), images="photos")
    assert pictures() == [theirs]
    assert "Both a.csv and c.csv lack an image named 1.jpg" in run("push", "vision-mix", "--images", "photos", code=2)
    ours = photo("mine/1.jpg", 2)
    push("a.csv", images="mine")
    last = photo("last/1.jpg", 3)
    push(images="last")
    assert pictures() == [ours, last, theirs]


@pytest.mark.parametrize("same_file", [False, True])
def test_two_sources_with_their_own_pictures_under_the_same_names(same_file):
    names = [f"{n}.jpg" for n in range(10)]
    expected = [photo(f"{folder}/{name}", 10 * f + n) for f, folder in enumerate("ab") for n, name in enumerate(names)]
    sources = [naming(f"{folder}/rows.csv", *names, note="" if same_file else folder) for folder in "ab"]
    push(sources[0])
    first_ids = [item.id for item in items("vision-mix")]
    push(sources[1])
    assert (pictures(), [item.id for item in items("vision-mix")][:10]) == (expected, first_ids)
    assert (push(*sources).added, len(items("vision-mix"))) == (0, 20)


def test_two_sources_with_the_same_picture_share_the_item():
    for folder in "ab":
        photo(f"{folder}/0.jpg", 0)
    push(*(naming(f"{folder}/rows.csv", "0.jpg", note=folder) for folder in "ab"))
    assert reasons(exported("vision-mix")[1]) == {"duplicate": 1}


@pytest.mark.parametrize("again", [{"images": "photos"}, {}, None])
def test_a_replaced_file_is_a_new_item_and_its_answers_stay_with_the_old_picture(again):
    old, kept = photo("photos/0.jpg", 0), photo("photos/1.jpg", 1)
    push(naming("rows.csv", "0.jpg", "1.jpg"), images="photos")
    answer("vision-mix", [(item.id, 0, item.labels) for item in items("vision-mix")])
    then = Path("photos/0.jpg").stat()
    new = photo("photos/0.jpg", 2)
    os.utime("photos/0.jpg", ns=(then.st_atime_ns, then.st_mtime_ns))
    result = push() if again is None else push("rows.csv", **again)
    assert (result.replaced_images, result.withdrawn, pictures()) == (1, 1, [new, kept])
    assert [row["review"] for row in exported("vision-mix")[0]] == ["unreviewed", "confirmed"]
    Path("photos/0.jpg").write_bytes(old)
    push("rows.csv")
    assert (pictures(), {row["review"] for row in exported("vision-mix")[0]}) == ([old, kept], {"confirmed"})


def test_pictures_outlast_their_files_and_an_edit_of_the_source():
    first = photo("photos/0.jpg", 0)
    push(naming("rows.csv", "0.jpg"), images="photos")
    Path("photos/0.jpg").unlink()
    result = push(naming("rows.csv", "0.jpg", note="edited"))
    assert (result.missing_images, result.withdrawn, pictures()) == ({}, 0, [first])
