"""Merging a change to a settings file with the edits made meanwhile in Argilla's settings page."""

from typing import Any

import msgspec

from workspace.model import Schema

_ABSENT: Any = object()


def merge_schemas(applied: Schema, wanted: Schema, live: Schema) -> Schema:
    """`live`, changed only where `wanted` differs from `applied`, down to a single title or label."""
    merged = _merge(*(msgspec.structs.asdict(schema) for schema in (applied, wanted, live)))
    return Schema(**merged)


def _merge(applied: Any, wanted: Any, live: Any) -> Any:
    if wanted == applied:
        return live
    versions = applied, wanted, live
    if all(isinstance(version, dict) for version in versions):
        return _merge_entries(applied, wanted, live)
    if all(map(_is_list_of_parts, versions)):
        return list(_merge_entries(*map(_by_name, versions)).values())
    return wanted


def _merge_entries(applied: dict[str, Any], wanted: dict[str, Any], live: dict[str, Any]) -> dict[str, Any]:
    # Labels can be put in another order in either place.
    order = {**live, **wanted} if list(wanted) == list(applied) else {**wanted, **live}
    merged = {key: _merge(*(version.get(key, _ABSENT) for version in (applied, wanted, live))) for key in order}
    return {key: value for key, value in merged.items() if value is not _ABSENT}


def _is_list_of_parts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, dict) and part.keys() & {"name", "value"} for part in value)


def _by_name(parts: list[dict[str, Any]]) -> dict[Any, Any]:
    """Fields, questions and the like have a `name`. A question's options have a `value`."""
    return {part.get("name", part.get("value")): part for part in parts}
