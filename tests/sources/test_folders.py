"""Which of a folder's files are read, and what is said of the others."""

import gzip
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import datasets
import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.inputs import encoded, scene
from tests.support import exported, items, own_settings, reasons, run, write_csv, write_jsonl
from workspace import api
from workspace.errors import InputError
from workspace.sources import open_source

PAIR = {"prompt": "What is shown?", "chosen": "Ovals.", "rejected": "007"}
PHOTOS = [encoded(scene(number)) for number in range(2)]
CARD = """---
configs:
- config_name: a
  data_files: [{split: human, path: "a/h*"}, {split: model, path: [a/m.jsonl, a/absent.jsonl]}]
- {config_name: b, data_dir: b}
---
"""


def folder(*names, root="set", card=None):
    """Files that each hold one row, which gives the file's name."""
    for name in names:
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = f"file\n{name}\n" if name.endswith((".csv", ".txt")) else json.dumps({"file": name})
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    if card:
        Path(root, "README.md").write_text(card)
    return root


def read(root, config=None, split=None):
    source = open_source(root, {"file"}, config, split)
    return [row["file"] for batch in source.batches() for row in batch.rows], " ".join(source.notes)


MT_BENCH = ["data/gpt4_pair-00000-of-00001-c0b4.jsonl", "data/human-00000-of-00001-25f4.jsonl"]


@pytest.mark.parametrize(
    ("names", "options", "expected", "note"),
    [
        (["part-1.jsonl", "part-2.jsonl", "LICENSE.txt", "train2017.zip"], {}, [0, 1], ""),
        (["pairs.csv", "photos/train/1.jpg", "photos/val/2.jpg", ".cache/x.csv", "__MACOSX/x.csv"], {}, [0], ""),
        (["pairs.jsonl", "out/data/train-0.jsonl", "out/.export-files.json"], {}, [0], ""),
        (["a.JSONL.gz"], {"split": "train", "config": "default"}, [0], ""),
        (["table.txt"], {}, [0], ""),
        (["a.jsonl", "b.csv"], {}, [0], "files not read: b.csv"),
        (["a.jsonl", "old/a.jsonl"], {}, [0, 1], "read as one table: a.jsonl, old/a.jsonl"),
        (["train.jsonl", "extra.jsonl"], {}, [0], "files not read: extra.jsonl"),
        (["train-0.jsonl", "test-0.csv"], {"split": "test"}, [1], "splits not read: train"),
        (["train/a.jsonl", "dev/a.jsonl"], {"split": "validation"}, [1], "splits not read: train"),
        (MT_BENCH, {"split": "human"}, [1], "splits not read: gpt4_pair"),
        (["human.jsonl", "gpt4_pair.jsonl"], {"split": "human"}, [0], "files not read: gpt4_pair.jsonl"),
        (["en/a.jsonl", "ja/a.jsonl"], {"config": "ja"}, [1], "files not read: en/a.jsonl"),
        (["llava_7b_v1_preference.json", "llava_ppo.json"], {}, [0], "files not read: llava_ppo.json"),
    ],
)
def test_what_is_read_and_what_is_named(names, options, expected, note):
    files, notes = read(folder(*names, root="my [set]"), **options)
    assert (files, note in notes, bool(notes)) == ([names[index] for index in expected], True, bool(note)), notes


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["train.jsonl", "test.jsonl"], {}, "has the splits train, test. Choose one with --split"),
        (MT_BENCH, {}, "has the splits gpt4_pair, human"),
        ([name.removeprefix("data/") for name in MT_BENCH], {}, "has the splits gpt4_pair, human"),
        (["a.jsonl"], {"split": "test"}, "has the splits train"),
        (["a.jsonl"], {"config": "ja"}, "has no config ja"),
        (["en/a.jsonl"], {"config": "ja"}, "folders of data are en"),
        (["photo.jpg"], {}, "holds no CSV"),
        (["state.json"], {}, "state.json is missing or damaged"),
        (["data.zip"], {}, "no rows can be read from data.zip"),
    ],
)
def test_a_folder_with_two_readings_or_none_is_refused(names, options, message):
    with pytest.raises(InputError, match=message):
        read(folder(*names), **options)


def test_a_card_says_what_the_configs_and_splits_are():
    root = folder("a/h1.jsonl", "a/h2.jsonl", "a/m.jsonl", "b/x.csv", card=CARD)
    files, notes = read(root, "a", "human")
    assert (files, "configs not read: b" in notes, "splits not read: model" in notes) == (
        ["a/h1.jsonl", "a/h2.jsonl"],
        True,
        True,
    )
    assert (read(root, "a", "model")[0], read(root, "b")[0]) == (["a/m.jsonl"], ["b/x.csv"])
    for config in (None, "c"):
        with pytest.raises(InputError, match="has the configs a, b"):
            read(root, config)


@pytest.mark.parametrize("files", ["../secret.jsonl", "{tmp}/secret.jsonl", "file://{tmp}/secret.jsonl"])
def test_a_card_cannot_name_files_outside_its_folder(files, tmp_path):
    folder("secret.jsonl", root=".")
    with pytest.raises(InputError, match="holds no CSV"):
        read(folder("a.jsonl", card=f"---\nconfigs:\n- data_files: {files.format(tmp=tmp_path)}\n---\n"))


PLACES = st.sampled_from(["", "data/", "train/", "test/", "x/"])
STEMS = st.sampled_from(["a", "train", "test-1", "my_dev", "human-00000-of-00001"])


@settings(max_examples=30)
@given(st.sets(st.builds("{}{}.jsonl".format, PLACES, STEMS), min_size=1, max_size=5))
def test_a_split_has_the_files_that_datasets_gives_it_and_the_rest_are_named(names):
    root = folder(*names, root=tempfile.mkdtemp(dir="."))
    splits = datasets.load_dataset_builder(root, cache_dir="cache").config.data_files
    for split, paths in splits.items():
        files, notes = read(root, split=str(split))
        assert set(files) == {Path(path).relative_to(Path(root).resolve()).as_posix() for path in paths}
        for name in names.difference(files):
            others = [str(other) for other, paths in splits.items() if str(Path(root, name).resolve()) in paths]
            assert any(word in notes for word in [name, *others])


def test_a_folder_of_shards_is_the_source_that_homes_know():
    names = ["data/train-00000-of-00002.jsonl", "data/train-00001-of-00002.jsonl"]
    source = open_source(folder(*names), (), None, None)
    content = b"".join(Path("set", name).read_bytes() for name in names)
    assert (source.key, source.label) == (str(Path("set").resolve()), "set")
    assert source.signature == xxhash.xxh3_128_hexdigest(content)


def image_folder(write=write_jsonl, metadata="metadata.jsonl", names=("a.jpg",)):
    Path("set/train").mkdir(parents=True)
    Path("set/train/a.jpg").write_bytes(PHOTOS[0])
    write(Path("set/train", metadata), [{"file_name": name} | PAIR for name in names])


@pytest.mark.parametrize("source", ["set", "set/train", "zipped"])
def test_an_image_folder_gives_its_pictures(source):
    image_folder(names=["a.jpg", "absent.jpg"])
    shutil.make_archive("zipped/images", "zip", "set/train")
    api.push("vision-mix", source, vectors=False)
    (row,), _ = exported("vision-mix", format="trl")
    assert (row["images"], row["chosen"][0]["content"][0]["text"]) == (
        [{"bytes": PHOTOS[0], "path": "a.jpg"}],
        "Ovals.",
    )


def test_shards_in_tar_files_give_their_pictures():
    Path("0.jpg").write_bytes(PHOTOS[0])
    Path("set").mkdir()
    with tarfile.open("set/train-0.tar", "w") as archive:
        archive.add("0.jpg")
    (batch,) = open_source("set", (), None, None).batches()
    assert batch.rows[0]["jpg"]["bytes"] == PHOTOS[0]


def test_an_image_folders_cells_stay_text_and_an_absent_picture_is_no_other_file():
    image_folder(write_csv, "metadata.csv", ["a.jpg", "b.jpg", "../../outside.jpg"])
    for decoy in ("set/b.jpg", "outside.jpg"):
        Path(decoy).write_bytes(PHOTOS[1])
    api.push("vision-mix", "set", vectors=False)
    assert sorted(items("vision-mix")[0].answers) == ["007", "Ovals."]
    assert reasons(exported("vision-mix")[1]) == {"image-missing": 2}


def test_an_image_folder_is_one_source_until_a_picture_is_replaced():
    image_folder()
    assert [api.push("vision-mix", source, vectors=False).rows for source in ("set", "set/train")] == [1, 1]
    Path("set/train/a.jpg").write_bytes(PHOTOS[1])
    api.push("vision-mix", "set", vectors=False)
    assert PHOTOS[1] in [row["image"]["bytes"] for row in exported("vision-mix")[0]]


def test_settings_that_map_file_name_themselves_keep_their_items():
    image_folder()
    mine = own_settings("vision-mix", lambda settings: settings["columns"].update(image="file_name"))
    for name, source in (("file", "set/train/metadata.jsonl"), ("folder", "set/train")):
        api.push(mine, source, name=name, vectors=False)
    assert [item.id for item in items("folder")] == [item.id for item in items("file")]


def test_a_compressed_file_that_is_cut_short_gets_one_message():
    Path("pairs.jsonl.gz").write_bytes(gzip.compress(json.dumps(PAIR).encode())[:-12])
    assert "pairs.jsonl.gz cannot be read" in run("push", "vision-mix", "pairs.jsonl.gz", code=2)


def test_pushing_a_plain_file_does_not_import_datasets():
    write_jsonl("pairs.jsonl", [PAIR | {"image": "a.jpg"}])
    script = "import sys; from workspace import api; api.push('vision-mix', 'pairs.jsonl', vectors=False); "
    assert subprocess.run([sys.executable, "-c", script + "assert 'datasets' not in sys.modules"]).returncode == 0
