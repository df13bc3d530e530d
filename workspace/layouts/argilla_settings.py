"""Reading the `.argilla/settings.json` of a dataset that Argilla exported."""

import json
from pathlib import Path

from workspace.errors import InputError
from workspace.model import Json, Schema
from workspace.settings import Settings


def read_argilla_settings(folder: Path) -> Settings:
    path = folder / ".argilla" / "settings.json"
    try:
        document = json.loads(path.read_bytes())
        schema = Schema(
            fields=[_keep(part, "name", "title", "required", "settings") for part in document["fields"]],
            questions=[_keep(q, "name", "title", "description", "required", "settings") for q in document["questions"]],
            metadata=[_metadata(part) for part in document.get("metadata") or []],
            vectors=[_keep(part, "name", "title", "dimensions") for part in document.get("vectors") or []],
            guidelines=document.get("guidelines") or None,
            overlap=(document.get("distribution") or {}).get("min_submitted", 1),
        )
        if not all(part["settings"]["type"] for part in (*schema.fields, *schema.questions, *schema.metadata)):
            raise ValueError("a setting has no type")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not a settings file of Argilla 2 ({error!r}). Export the dataset again."
        ) from error
    return Settings(task="argilla", imported=schema)


def _keep(part: Json, *keys: str) -> Json:
    return {key: part.get(key) for key in keys} | {"title": part.get("title") or part["name"]}


def _metadata(part: Json) -> Json:
    settings = {key: value for key, value in part["settings"].items() if key != "visible_for_annotators"}
    visible = part.get("visible_for_annotators") is not False
    return _keep(part, "name", "title") | {"settings": settings, "visible_for_annotators": visible}
