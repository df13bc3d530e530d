"""The dataset card of an export."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
import yaml

from workspace.formats import FORMATS, licences
from workspace.formats.provenance import HEADER_KEY
from workspace.formats.rows import Counts
from workspace.home.manifest import Manifest
from workspace.judging.findings import meanings
from workspace.judging.overrides import OverrideCounts
from workspace.model import Json
from workspace.statistics.choice import Choice

MARKER = "<!-- annotation-workspace export -->"
_MARKUP = re.compile(r"<|\](?=\()|\n")


@dataclass
class Card:
    """What a card says, besides what the manifest does."""

    manifest: Manifest
    subset: str
    format: str
    where: str
    counts: Counts
    leak_note: str
    choice: Choice
    overrides: OverrideCounts
    exclusions: str = ""

    def licence_warnings(self) -> list[str]:
        return licences.warnings(self.manifest.settings, self.counts.origins)


def write_card(folder: Path, card: Card, provenance: Json) -> None:
    header = {
        "pretty_name": f"{card.manifest.name} ({card.subset})",
        "license": licences.hub_licence(card.manifest.settings, card.counts.origins),
        "tags": ["argilla", "human-feedback"],
        "configs": _configs(folder, FORMATS[card.format].parquet_folder),
        HEADER_KEY: provenance,
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workspace.formats", "."),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"text": _as_text, "code": _as_code, "number": "{:,}".format, "percent": "{:.1%}".format}
    body = environment.get_template("card.md.jinja").render(
        card=card,
        settings=card.manifest.settings,
        reasons=meanings(card.manifest.settings),
        made=provenance,
        marker=MARKER,
    )
    (folder / "README.md").write_text(f"---\n{_as_yaml(header)}---\n{body}\n", encoding="utf-8")


def _configs(folder: Path, kept: str) -> list[Json]:
    """What `load_dataset` opens. It reads every config with the first one's reader, so all of them are Parquet."""
    configs = []
    for name, directory in (("default", kept), ("dropped", "dropped"), ("votes", "votes")):
        files = [(split, f"{directory}/{split}-*.parquet") for split in ("train", "test")]
        if present := [{"split": split, "path": pattern} for split, pattern in files if any(folder.glob(pattern))]:
            configs.append({"config_name": name, "data_files": present})
    if not any(folder.glob(f"{kept}/*.parquet")):
        # With no default, it would hand out the dropped rows as `train`. Last, because the first must have files.
        configs.append({"config_name": "default", "data_files": f"{kept}/no-row-was-kept.parquet"})
    return configs


def _as_yaml(header: Json) -> str:
    """Not every viewer knows a header from the text, so what could start a tag or a link is written as an escape."""

    class Dumper(yaml.SafeDumper):
        def represent_str(self, data: str) -> yaml.ScalarNode:
            return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if _MARKUP.search(data) else None)

    Dumper.add_representer(str, Dumper.represent_str)
    dumped = yaml.dump(header, Dumper=Dumper, sort_keys=False, width=math.inf)
    return _MARKUP.sub(lambda mark: f"\\x{ord(mark[0]):02X}" if mark[0] != "\n" else "\n", dumped)


def _as_code(text: str) -> str:
    """Indented, since a value in it could close a fence."""
    return "    " + re.sub(r"\r\n?|\n", r"\g<0>    ", text)


def _as_text(value: object) -> str:
    """Names come from the data, and must not become Markdown or HTML."""
    escaped = re.sub(r"[<>&|]", lambda match: f"&#{ord(match[0])};", " ".join(str(value).split()))
    return re.sub(r"[\\`*\[\]$~]|\b_|_\b", r"\\\g<0>", escaped)
