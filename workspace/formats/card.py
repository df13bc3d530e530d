"""The dataset card of an export."""

import re
from dataclasses import dataclass
from pathlib import Path

import jinja2
import yaml

from workspace.formats import FORMATS, licences
from workspace.formats.rows import Counts
from workspace.home.manifest import Manifest
from workspace.judging.findings import meanings
from workspace.judging.overrides import OverrideCounts
from workspace.model import Json
from workspace.statistics.choice import Choice

MARKER = "<!-- annotation-workspace export -->"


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


def write_card(folder: Path, card: Card) -> None:
    header = {
        "pretty_name": f"{card.manifest.name} ({card.subset})",
        "license": licences.hub_licence(card.manifest.settings, card.counts.origins),
        "tags": ["argilla", "human-feedback"],
        "configs": _configs(folder, FORMATS[card.format].parquet_folder),
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workspace.formats", "."),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"text": _as_text, "number": "{:,}".format, "percent": "{:.1%}".format}
    body = environment.get_template("card.md.jinja").render(
        card=card, settings=card.manifest.settings, reasons=meanings(card.manifest.settings), marker=MARKER
    )
    (folder / "README.md").write_text(f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n{body}\n", encoding="utf-8")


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


def _as_text(value: object) -> str:
    """Names come from the data, and must not become Markdown or HTML."""
    escaped = re.sub(r"[<>&|]", lambda match: f"&#{ord(match[0])};", " ".join(str(value).split()))
    return re.sub(r"[\\`*\[\]$~]|\b_|_\b", r"\\\g<0>", escaped)
