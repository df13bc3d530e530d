"""Choosing the files to read from a tree for a --config and a --split, and naming those that are left."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workspace.errors import InputError
from workspace.sources import configs, spreadsheet
from workspace.sources.archives import ARCHIVES, read_archives
from workspace.sources.configs import DEFAULT, Config, Splits
from workspace.sources.image_folder import metadata_files, read_image_folder
from workspace.sources.readers import READERS, kind_of, read_file
from workspace.sources.source import Batch
from workspace.sources.tree import Tree

NAMES_SHOWN = 8
NOT_TABLES = ("config.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json", "dummy_data.zip")
# A file that is the only one in its repository to hold pairs: LLaVA-RLHF's.
ONLY_FILES = ("llava_7b_v1_preference.json",)
SHARD = re.compile(r"(\w+)-\d{5}-of-\d{5}[^/]*")
# A folder's data is in the first of these that it has. Beside tables, an archive holds images and a .txt is a licence.
LAST_RESORTS = (*spreadsheet.SUFFIXES, ".txt")
TIERS = ([kind for kind in READERS if kind not in LAST_RESORTS], ARCHIVES, LAST_RESORTS)


@dataclass
class Selection:
    """The files of one split, all of one kind."""

    split: str
    files: list[str]
    is_image_folder: bool
    # Sentences for the push's summary.
    notes: list[str]

    def read(self, tree: Tree, known_columns: Collection[str]) -> Iterator[Batch]:
        """Our own readers keep text as text, verify no recorded count, and fetch a file only when it is reached."""
        if self.is_image_folder:
            yield from read_image_folder(tree, self.files, known_columns)
        elif kind_of(self.files[0]) in ARCHIVES:
            yield from read_archives(tree, self.files)
        else:
            for name in self.files:
                yield from read_file(tree.fetch(name), known_columns)


@dataclass
class _Offer:
    """The splits of the chosen config."""

    splits: Splits
    # Files that a note should name if no split has them.
    candidates: Sequence[str] = ()
    other_configs: Sequence[str] = ()
    # Whether the splits were told from the files' names, with no card or index to say.
    is_inferred: bool = False


def select(tree: Tree, config: str | None, split: str | None) -> Selection:
    offer = _offer(tree, config)
    if not offer.splits:
        raise InputError(
            f"{tree.name} holds no CSV, TSV, JSON, JSONL, Parquet or Arrow file{f' for {config}' if config else ''}. "
            "Check that it is whole, or give the file itself. Images need a metadata.csv with a `file_name` column."
        )
    split, in_split = _choose_split(tree, offer, split)
    metadata = metadata_files(tree, in_split)
    files = metadata or _of_first_kind(in_split)
    return Selection(split, files, bool(metadata), list(_notes(tree, offer, in_split, files)))


def _offer(tree: Tree, config: str | None) -> _Offer:
    candidates = sorted(filter(_may_be_data, tree.files))
    if declared := configs.declared_configs(tree):
        chosen = _choose_config(tree, declared, config)
        others = [entry for entry in declared if entry is not chosen]
        names = [entry.config_name for entry in others]
        if not chosen.data_files:
            candidates = _first_tier(candidates)
        # Telling a stray file from one of another config would mean resolving them all, and there can be hundreds.
        return _Offer(_resolve(tree, chosen, candidates), () if others else _first_tier(candidates), names)
    if config in (None, DEFAULT) and (saved := _saved_splits(tree)):
        return _Offer(saved)
    candidates = _first_tier(candidates)
    folders = sorted({name.partition("/")[0] for name in candidates if "/" in name})
    if config not in (None, DEFAULT, *folders):
        known = f"Its folders of data are {_listed(folders)}. Choose one, or leave" if folders else "Leave"
        raise InputError(f"{tree.name} has no config {config}. {known} out --config.")
    only = [name for name in candidates if name in ONLY_FILES]
    splits = _resolve(tree, Config(data_dir=str(config) if config in folders else ""), only or candidates)
    return _Offer(_shards_apart(splits), candidates, is_inferred=True)


def _resolve(tree: Tree, config: Config, candidates: Sequence[str]) -> Splits:
    try:
        return configs.resolve(config, candidates)
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{tree.name}: its splits cannot be told apart ({error}). Give a data file itself.") from error


def _choose_config(tree: Tree, declared: list[Config], wanted: str | None) -> Config:
    if wanted:
        matching = [config for config in declared if config.config_name == wanted]
    else:
        matching = [config for config in declared if config.default or config.config_name == DEFAULT] or declared
    if len(matching) != 1:
        names = _listed(config.config_name for config in declared)
        raise InputError(f"{tree.name} has the configs {names}. Choose one with --config.")
    return matching[0]


def _choose_split(tree: Tree, offer: _Offer, wanted: str | None) -> tuple[str, list[str]]:
    splits = offer.splits
    # A folder can be one split of a dataset, and be named for it.
    if len(splits) == 1 and wanted in (None, posixpath.basename(tree.name)):
        return next(iter(splits.items()))
    if wanted in splits:
        return str(wanted), splits[str(wanted)]
    if wanted and offer.is_inferred:
        places = {posixpath.dirname(name) for files in splits.values() for name in files}
        starts = tuple(posixpath.join(place, wanted) for place in places)
        if named := [name for name in offer.candidates if name.startswith(starts)]:
            return wanted, named
    raise InputError(f"{tree.name} has the splits {', '.join(splits)}. Choose one with --split.")


def _saved_splits(tree: Tree) -> Splits:
    """The splits of a dataset from `save_to_disk`. Beside its own files it can hold caches of filtered copies."""

    def entry(name: str, key: str) -> Any:
        try:
            return json.loads(tree.fetch(name).read_bytes())[key]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"{tree.name}: {name} is missing or damaged. Save the dataset again.") from error

    def files(place: str) -> list[str]:
        listed = entry(f"{place}state.json", "_data_files")
        return [place + posixpath.basename(file["filename"]) for file in listed]

    if "dataset_dict.json" in tree.files:
        return {split: files(f"{split}/") for split in entry("dataset_dict.json", "splits")}
    return {"train": files("")} if "state.json" in tree.files else {}


def _shards_apart(splits: Splits) -> Splits:
    """`datasets` reads a shard's split from its name only under `data/`, and people push that folder itself."""
    shards = [SHARD.fullmatch(posixpath.basename(name)) for files in splits.values() for name in files]
    if len(splits) != 1 or not all(shards):
        return splits
    apart: Splits = {}
    for name, shard in zip(*splits.values(), filter(None, shards), strict=True):
        apart.setdefault(shard[1], []).append(name)
    return apart if len(apart) > 1 else splits


def _notes(tree: Tree, offer: _Offer, in_split: list[str], read: list[str]) -> Iterator[str]:
    if offer.other_configs:
        yield f"{tree.name}: configs not read: {_listed(offer.other_configs)}. Read one with --config."
    chosen = set(in_split)
    others = {split: files for split, files in offer.splits.items() if chosen.isdisjoint(files)}
    if others:
        yield f"{tree.name}: splits not read: {_listed(others)}. Read one with --split."
    if left := chosen.union(offer.candidates).difference(read, *others.values()):
        yield f"{tree.name}: files not read: {_listed(sorted(left))}. To read one, give it as a source."
    if offer.is_inferred and len({re.sub(r"[\d_-]+(of[\w-]*)?", "", name) for name in read}) > 1:
        yield f"{tree.name}: files read as one table: {_listed(read)}. To keep them apart, give each as a source."


def _may_be_data(name: str) -> bool:
    is_hidden = any(part.startswith((".", "__")) for part in name.split("/"))
    return not is_hidden and posixpath.basename(name) not in NOT_TABLES and kind_of(name) in (*READERS, *ARCHIVES)


def _first_tier(files: Collection[str]) -> list[str]:
    return next((found for kinds in TIERS if (found := [name for name in files if kind_of(name) in kinds])), [])


def _of_first_kind(files: Collection[str]) -> list[str]:
    kinds = set(map(kind_of, files))
    first = next(kind for tier in TIERS for kind in tier if kind in kinds)
    return [name for name in files if kind_of(name) == first]


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    others = len(every) - NAMES_SHOWN
    return ", ".join(every[:NAMES_SHOWN]) + (f" and {others:,} more" if others > 0 else "")
