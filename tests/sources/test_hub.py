"""The real Hub client against a stand-in for the Hub: reading, and uploading."""

import csv
import json
import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path
from urllib.parse import unquote

import datasets
import pytest
import xxhash
from huggingface_hub import constants

from harness import servers
from harness.hub import Hub
from harness.stand_in import http_server
from tests.support import exported, items, mix_file, reasons, run, run_apart, visit_rows, write_csv
from workspace import api
from workspace.formats.upload import upload as upload_export
from workspace.sources import open_source, room

VISIT_BENCH = "mlfoundations/VisIT-Bench"
MIX, FORMER_MIX = (f"{owner}/vision-feedback-mix-binarized" for owner in ("NiuTrans", "wangclnlp"))


def card(recorded_rows):
    return f"""---
license: cc-by-4.0
dataset_info:
  splits:
  - {{name: test, num_bytes: 1, num_examples: {recorded_rows}}}
---
# The benchmark
""".encode()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The Hub for this process, which has read the variables already, and for those that it starts."""
    with http_server(stand_in := Hub()) as url:
        cache = tmp_path / "hub-cache"
        for key, value in {"HF_ENDPOINT": url, "HF_HOME": cache, "HF_TOKEN": "t", "HF_HUB_DISABLE_XET": 1}.items():
            monkeypatch.setenv(key, str(value))
        monkeypatch.setenv("HF_HUB_CACHE", str(cache / "hub"))
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        yield stand_in


def image_folder(count):
    rows = [{"file_name": row.pop("image")} | row for row in visit_rows(count)]
    files = {f"test/{row['file_name']}": Path(row["file_name"]).read_bytes() for row in rows}
    return files | {"test/metadata.csv": write_csv("metadata.csv", rows).read_bytes()}


def shards(count, folder="data"):
    return {f"{folder}/train-0000{n}-of-0000{count}.parquet": mix_file(5, seed=n).read_bytes() for n in range(count)}


def push(*arguments, code=0):
    return run("push", *arguments, "--no-vectors", code=code)


def test_a_card_names_the_commit_that_was_read(hub):
    hub.repos[MIX] = shards(1)
    push("vision-mix")
    api.export("vision-mix", "out")
    assert f"5 rows, revision {hub.commit(MIX)}, checksum" in Path("out/README.md").read_text()


def test_the_real_benchmark_loads_by_id_and_as_a_downloaded_folder(shared, hub):
    bench = shared / "visit_bench"
    with (bench / "single_image_full_dataset.csv").open(newline="", encoding="utf-8") as file:
        rows = [{"file_name": unquote(row["image"].rpartition("/")[2])} | row for row in csv.DictReader(file)]
    hub.repos[VISIT_BENCH] = {f"test/{path.name}": path.read_bytes() for path in (bench / "images").iterdir()} | {
        "README.md": card(574),
        "test/metadata.csv": write_csv("metadata.csv", rows).read_bytes(),
    }
    command = [sys.executable, "-m", "workspace.push", "visit-bench", "--no-vectors"]
    assert "577 records from 578 rows" in subprocess.check_output(command, text=True)
    push("visit-bench", hub.download(VISIT_BENCH, Path("VisIT-Bench")), "--name", "folder")
    assert items("folder") == items("visit-bench")
    for name in ("visit-bench", "folder"):
        run("export", name, name)
        cleaned = datasets.load_dataset(name, split="train", cache_dir="cache")
        assert (len(cleaned), isinstance(cleaned.features["image"], datasets.Image)) == (163, True)
        assert min(cleaned[0]["image"].size) > 0
        assert cleaned[0]["original_image"].startswith("https://")
        dropped = datasets.load_dataset(name, "dropped", split="train", cache_dir="cache")
        # The public data holds 180 of the photos.
        assert reasons(dropped) == {"image-missing": 397, "source-rating": 17, "duplicate": 1}


def test_an_image_folder_is_read_whatever_its_card_counts_and_only_as_far_as_the_limit(hub):
    files = image_folder(70)
    hub.repos[VISIT_BENCH] = files | {"README.md": card(66)}
    with pytest.raises(datasets.exceptions.NonMatchingSplitsSizesError):
        datasets.load_dataset(str(hub.download(VISIT_BENCH, Path("as-published"))), cache_dir="cache")
    assert "3 records" in push("visit-bench", "--limit", 3)
    assert len(hub.downloads) < 40
    assert "70 records" in push("visit-bench")
    images = [row["image"] for row in exported("visit-bench", subset="all")[0]]
    assert [image["bytes"] for image in images] == [files[f"test/{image['path']}"] for image in images]
    assert len(hub.downloads) == len(set(hub.downloads)) == 72
    # The Hub's cache is a downloaded folder too, of links.
    push("visit-bench", next(Path("hub-cache/hub").glob("*/snapshots/*")), "--name", "cached")
    assert items("cached") == items("visit-bench")


def test_a_limit_fetches_only_the_shards_that_it_reaches(hub):
    hub.repos["team/pairs"] = shards(2)
    assert "3 records" in push("vision-mix", "team/pairs", "--limit", 3)
    assert hub.downloads == ["data/train-00000-of-00002.parquet"]
    assert "10 records" in push("vision-mix", "team/pairs")


def test_configs_and_splits_are_the_same_by_id_and_from_the_folder(hub):
    front = "configs:\n- {config_name: '2024', data_dir: old}\n- {config_name: new, data_dir: new, default: true}"
    hub.repos["team/pairs"] = shards(1, "old") | shards(2, "new") | {"README.md": f"---\n{front}\n---\n".encode()}
    hub.repos["team/pairs"]["old/test.parquet"] = mix_file(2, seed=9).read_bytes()
    folder = str(hub.download("team/pairs", Path("pairs")))
    for config, split, count in [(None, None, 10), ("2024", "train", 5), ("2024", "test", 2)]:
        by_id, local = (open_source(name, (), config, split) for name in ("team/pairs", folder))
        rows = [row for batch in by_id.batches() for row in batch.rows]
        assert (len(rows), rows) == (count, [row for batch in local.batches() for row in batch.rows])
        assert [note.removeprefix("team/") for note in by_id.notes] == local.notes != []
    assert "has the configs 2024, new" in push("vision-mix", "team/pairs", "--config", "2025", code=2)


def test_the_mix_is_read_from_its_new_address_and_is_one_source_under_both(hub):
    hub.repos[MIX] = shards(2)
    former = open_source(FORMER_MIX, (), None, None)
    # What a home that release 0.1.0 wrote knows it by.
    urls = " ".join(f"hf://datasets/{FORMER_MIX}@{hub.commit(MIX)}/{name}" for name in hub.repos[MIX])
    assert (former.key, former.signature) == (f"hf://{FORMER_MIX}/train", xxhash.xxh3_128_hexdigest(urls.encode()))
    assert open_source(MIX, (), None, None).other_keys == [former.key]
    assert "10 records from 10 rows" in push("vision-mix", FORMER_MIX)
    assert "10 records from 10 rows" in push("vision-mix", MIX)
    assert "10 records from 10 rows" in push("vision-mix", "--name", "default")


def test_a_renamed_repository_is_followed(hub):
    hub.repos["team/new"], hub.moved["team/old"] = shards(1), "team/new"
    assert "5 records" in push("vision-mix", "team/old")


def test_a_large_download_says_its_size_and_stops_first_if_there_is_no_room(hub, monkeypatch):
    hub.repos[MIX] = shards(3)
    hub.sizes = dict.fromkeys(hub.repos[MIX], 3_000_000_000)
    monkeypatch.setattr(room.shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(13_000_000_000))
    assert "download of 9.0 GB and needs about 18.0 GB" in push("vision-mix", code=1)
    assert hub.downloads == []

    def said(**options):
        stages = []
        api.push("vision-mix", vectors=False, progress=lambda stage, *_: stages.append(stage), **options)
        return [stage for stage in stages if stage.startswith("Downloading")]

    assert said(limit=2) == [f"Downloading at least 3.0 GB of {MIX}/train, which takes about 6.0 GB of disk"]
    assert said() == [f"Downloading 6.0 GB of {MIX}/train, which takes about 12.0 GB of disk"]
    assert said(name="again") == []


def test_a_download_that_fails_carries_on_where_it_stopped(hub):
    hub.repos["team/pairs"] = shards(2)
    hub.failing = {"data/train-00001-of-00002.parquet"}
    assert "Cannot fetch data/train-00001-of-00002.parquet" in push("vision-mix", "team/pairs", code=2)
    hub.failing = set()
    assert "10 records" in push("vision-mix", "team/pairs")
    assert hub.downloads == list(hub.repos["team/pairs"])


def test_a_dataset_that_argilla_exported_to_the_hub(hub):
    api.push_sample("arena", vectors=False)
    run("export", "arena-sample", "out", "--format", "argilla", "--subset", "all", "--push-to-hub", "team/judged")
    assert "judged: 6 records" in run("push", "team/judged")


def test_each_way_of_not_getting_a_dataset_has_its_own_message(hub):
    hub.repos["team/gated"], hub.gated = shards(1), {"team/gated"}
    assert "here or on the Hub. Check the name" in push("arena", "team/absent", code=2)
    assert "Accept its terms" in push("vision-mix", "team/gated", code=2)
    assert "Accept its terms" in push("team/gated", code=2)
    Path("data/pairs").mkdir(parents=True)
    nowhere = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{servers.free_port()}"}
    away, mistyped = run_apart("push", "arena", env=nowhere), run_apart("push", "arena", "data/pears", env=nowhere)
    assert (away.returncode, "give its file or folder" in away.stderr, "Traceback" in away.stderr) == (2, True, False)
    assert ("Did you mean data/pairs?" in mistyped.stderr, "connection" in mistyped.stderr) == (True, False)


def upload(*options, code=0):
    return run("export", "visit-bench-sample", "out", "--push-to-hub", "team/cleaned", *options, code=code)


def test_an_upload_is_private_and_never_lands_in_a_public_or_full_repository_unasked(hub):
    api.push_sample(vectors=False)
    upload()
    assert hub.private["team/cleaned"]
    assert {name for name in hub.repos["team/cleaned"] if not name.startswith(".")} == {
        "README.md",
        "data/train-00000.parquet",
        "dropped/train-00000.parquet",
    }
    assert "already has files" in run("export", "visit-bench-sample", "again", "--push-to-hub", "team/cleaned", code=2)
    hub.repos["team/open"], hub.private["team/open"] = {}, False
    assert "is public" in run("export", "visit-bench-sample", "open", "--push-to-hub", "team/open", code=2)
    assert hub.repos["team/open"] == {}


@pytest.mark.parametrize("has_list", [True, False])
def test_an_upload_removes_only_an_earlier_exports_files_even_after_a_failure(hub, has_list):
    api.push_sample(vectors=False)
    upload("--format", "llama-factory")
    there = hub.repos["team/cleaned"]
    if not has_list:  # as release 0.1.0 left it
        del there[".export-files.json"], there[".export-ledger.parquet"], there["parquet/train-00000.parquet"]
    theirs = dict.fromkeys(["train.py", "data/notes.csv", "images/logo.png", "votes/[1].txt", ".gitattributes"], b"x")
    there |= theirs
    hub.failing = {"README.md"} if has_list else {"data/train-00000.parquet"}
    assert "Cannot upload" in upload("--overwrite", "--subset", "all", code=1)
    hub.failing = set()
    upload("--overwrite", "--subset", "all")
    ours = [".export-ledger.parquet", "README.md", "data/train-00000.parquet"]
    assert (json.loads(there.pop(".export-files.json")), set(there)) == (ours, {*ours, *theirs})


@pytest.mark.parametrize("theirs", ["README.md", "data/train-00000-of-00001.parquet"])
def test_an_upload_neither_replaces_nor_mixes_with_what_no_export_wrote(hub, theirs):
    api.push_sample(vectors=False)
    hub.repos["team/cleaned"] = {theirs: b"Years of work"}
    assert f"{theirs}, which no export wrote" in upload("--overwrite", code=2)
    assert hub.repos["team/cleaned"] == {theirs: b"Years of work"}


def test_the_users_own_files_in_an_exports_folder_are_not_uploaded(hub):
    api.push_sample(vectors=False)
    out = api.export("visit-bench-sample", "out").path
    (out / "checkpoint-[500]").mkdir()
    (out / "checkpoint-[500]/weights.bin").write_text("Private")
    upload_export(out, "team/cleaned", public=False, overwrite=False)
    assert ("README.md" in hub.repos["team/cleaned"], "weights" in str(hub.repos)) == (True, False)
