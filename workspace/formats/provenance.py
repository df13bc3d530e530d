"""What it takes to make an export again. Its card holds this, with no path and nobody's name."""

import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import msgspec

from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.manifest import StoredSource
from workspace.home.vectors import has_all_vectors
from workspace.judging.conditions import Condition
from workspace.judging.fates import Fates
from workspace.judging.topics import has_topics, read_topic_column
from workspace.judging.votes import Votes
from workspace.model import Json
from workspace.signals.leaks import benchmarks_for
from workspace.signals.stored import read_audit

# Its key in the card's YAML header.
HEADER_KEY = "annotation_workspace"
DIGEST_CHARACTERS = 16
VOTERS = ("annotator", "lead", "model", "source")


@dataclass
class Difference:
    """An option or input of two exports. It is None for one that had no such thing."""

    name: str
    before: Any
    after: Any


def provenance(fates: Fates, options: Mapping[str, Any]) -> Json:
    """`options` are those of `export` that decide its rows, by their names on the command line."""
    dataset = fates.dataset
    given = {name: _as_typed(value) for name, value in options.items() if value}
    settings = msgspec.to_builtins(dataset.settings)
    return {
        "command": _command(dataset.name, given),
        "version": _version(),
        "dataset": dataset.name,
        "options": given,
        "seed": dataset.settings.seed,
        "settings": {"digest": _short(settings)} | {key: _short(part) for key, part in settings.items() if part},
        "sources": {source.label: _of_source(source) for source in dataset.manifest.sources},
        "items": dataset.manifest.items_digest[:DIGEST_CHARACTERS],
        "votes": _of_votes(fates.votes),
        **_other_inputs(dataset),
    }


def differences(before: Json, after: Json) -> list[Difference]:
    """The command is left out, since its options are there one by one."""
    first, second = _flat(before), _flat(after)
    names = [name for name in first | second if name != "command"]
    return [Difference(n, first.get(n), second.get(n)) for n in names if first.get(n) != second.get(n)]


def _version() -> str:
    try:
        return version("annotation-workspace")
    except PackageNotFoundError:
        return "not installed"


def _as_typed(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_typed(part) for part in value]
    if isinstance(value, Condition) and value.value.startswith("="):  # or it would join the operator
        return f"{value.key}{value.operator} {value.value}"
    return str(value) if isinstance(value, str | Condition) else repr(float(value)).removesuffix(".0")


def _command(name: str, options: Json) -> str:
    words = ["workspace", "export", name, "OUT"]
    for option, values in options.items():
        for value in values if isinstance(values, list) else [values]:
            words += [f"--{option}", value]
    return shlex.join(words)


def _of_source(source: StoredSource) -> Json:
    described: Json = {"revision": source.revision, "checksum": source.signature, "rows": source.rows}
    described |= {"limited": not source.whole, "withdrawn": source.withdrawn}
    return {key: value for key, value in described.items() if value}


def _of_votes(votes: Votes) -> Json:
    """Those that count. A source's are in its rows, and have no time."""
    cast = [vote for vote in votes.all if vote.status != "draft"]
    counts: Counter[str] = Counter(vote.kind for vote in cast)
    here = [vote for vote in cast if vote.kind != "source"]
    times = [*(vote.at for vote in here if vote.at), *(override.at for override in votes.overrides)]
    latest = max(times, default=None)
    decided = [(override.decision, override.item_ids, override.is_read) for override in votes.overrides]
    said = sorted(digest(vote.item_id, vote.kind, vote.voter, vote.status, vote.values) for vote in here)
    return {
        **{kind: counts[kind] for kind in VOTERS},
        "overrides": len(decided),
        "deleted": len(votes.deleted),
        "until": latest and f"{latest:%Y-%m-%dT%H:%M:%S}Z",
        "digest": _short(said, decided, sorted(votes.deleted)),
    }


def _other_inputs(dataset: Dataset) -> Json:
    """What else the checks, the risk and conditions read."""
    own = [name for name, stored in dataset.signals.versions().items() if stored.kind == "user"]
    audit = read_audit(dataset)
    inputs = {
        "signals": {name: _short(dataset.signals.values(name)) for name in own},
        "benchmarks": {
            other.name: other.manifest.items_digest[:DIGEST_CHARACTERS] for other in benchmarks_for(dataset)
        },
        "audit": {"items": len(audit), "digest": _short(audit)} if audit else None,
        "vectors": has_all_vectors(dataset),
        "topics": has_topics(dataset) and _short(read_topic_column(dataset).to_list()),
    }
    return {key: value for key, value in inputs.items() if value}


def _short(*values: object) -> str:
    return digest(*values)[:DIGEST_CHARACTERS]


def _flat(nested: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in nested.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
