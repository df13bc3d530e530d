"""The configs that a tree has, and the files of each one's splits, by the rules of `datasets`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import yaml

from workspace.errors import InputError
from workspace.sources.tree import Tree

DEFAULT = "default"
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.DOTALL)

Splits = dict[str, list[str]]


class _SplitFiles(msgspec.Struct):
    split: str
    path: str | list[str]


class Config(msgspec.Struct):
    """An entry under `configs` in a dataset card."""

    config_name: str = DEFAULT
    data_dir: str = ""
    data_files: str | list[str | _SplitFiles] | None = None
    default: bool = False


def declared_configs(tree: Tree) -> list[Config]:
    for name in (".huggingface.yaml", "README.md"):
        if name in tree.files and (configs := _configs_in(tree, name)):
            return configs
    return []


def resolve(config: Config, files: Iterable[str]) -> Splits:
    """Which of `files` are in each of a config's splits. Splits that have none are left out."""
    from datasets.data_files import get_data_patterns, sanitize_patterns

    with _empty_copies(files) as root:
        base = root / config.data_dir
        if not _is_inside(config.data_dir) or not base.is_dir() or not any(base.iterdir()):
            return {}
        if config.data_files:
            patterns = sanitize_patterns(msgspec.to_builtins(config.data_files))
        else:
            patterns = get_data_patterns(base.as_posix())
        splits = {str(split): _matches(globs, base, root) for split, globs in patterns.items()}
    return {split: found for split, found in splits.items() if found}


def _configs_in(tree: Tree, name: str) -> list[Config]:
    text = tree.fetch(name).read_text(encoding="utf-8-sig", errors="replace")
    if name == "README.md":
        text = found[1] if (found := FRONT_MATTER.match(text)) else ""
    try:
        # BaseLoader keeps a name such as 2024 as text.
        card: Any = yaml.load(text, yaml.BaseLoader)
        entries = card.get("configs") if isinstance(card, dict) else None
        # Old cards list only names here, which say nothing of files.
        mappings = [entry for entry in entries or [] if isinstance(entry, dict)]
        return msgspec.convert(mappings, list[Config], strict=False)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(
            f"{tree.name}: the metadata in {name} cannot be read ({' '.join(str(error).split())}). "
            "Correct it, or give a data file itself."
        ) from error


@contextmanager
def _empty_copies(files: Iterable[str]) -> Iterator[Path]:
    """`datasets` resolves only what is on a file system. It is shown no photos, which would outvote the tables."""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name in filter(_is_inside, files):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
        yield root


def _matches(patterns: Iterable[str], base: Path, root: Path) -> list[str]:
    from datasets.data_files import resolve_pattern

    found: list[str] = []
    for pattern in filter(_is_inside, patterns):
        with suppress(FileNotFoundError):
            found += resolve_pattern(pattern, base.as_posix())
    return list(dict.fromkeys(Path(path).relative_to(root).as_posix() for path in found))


def _is_inside(path: str) -> bool:
    """A card comes from a stranger, so it may name neither an address nor a path outside its dataset."""
    return not re.search(r"^([/\\~]|\w:)|://|::|(^|[/\\])\.\.([/\\]|$)", path)
