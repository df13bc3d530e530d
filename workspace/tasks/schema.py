"""A settings file in the form that Argilla's API takes."""

from workspace.model import Json, Schema
from workspace.settings import Metadata, Question, Settings

FINDINGS = "findings"
# Argilla's flat export writes metadata over the first three, which are columns of its own.
RESERVED_METADATA = ("id", "status", "_server_id", FINDINGS)
MARKDOWN = {"type": "text", "use_markdown": True}


def schema_of(settings: Settings) -> Schema:
    vectors = []
    if embedding := settings.embedding:
        vectors = [{"name": v.name, "title": v.title, "dimensions": embedding.dimensions} for v in embedding.vectors]
    return Schema(
        fields=[{"name": f.name, "title": f.title, "required": True, "settings": MARKDOWN} for f in settings.fields],
        questions=[_question(question) for question in settings.questions],
        metadata=[_metadata(entry) for entry in (*settings.metadata, Metadata(name=FINDINGS, title="Findings"))],
        vectors=vectors,
        guidelines=settings.guidelines or None,
    )


def _question(question: Question) -> Json:
    settings: Json = {"type": question.type}
    if question.type == "text":
        settings["use_markdown"] = False
    else:
        settings["options"] = [{"value": v, "text": text, "description": None} for v, text in question.labels.items()]
        settings["visible_options"] = None
    return {
        "name": question.name,
        "title": question.title,
        "description": question.description,
        "required": question.required,
        "settings": settings,
    }


def _metadata(entry: Metadata) -> Json:
    bounds = {"values": None} if entry.type == "terms" else {"min": None, "max": None}
    return {
        "name": entry.name,
        "title": entry.title,
        "visible_for_annotators": entry.visible,
        "settings": {"type": entry.type} | bounds,
    }
