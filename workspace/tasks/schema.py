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
    return {
        "name": question.name,
        "title": question.title,
        "description": question.description,
        "required": question.required,
        "settings": {"type": question.type} | _question_settings(question),
    }


def _question_settings(question: Question) -> Json:
    options = [{"value": value, "text": text, "description": None} for value, text in question.labels.items()]
    match question.type:
        case "text":
            return {"use_markdown": False}
        case "rating":
            return {"options": [{"value": int(value)} for value in question.labels]}
        case "ranking":
            return {"options": options}
        case "label_selection":
            return {"options": options, "visible_options": None}
        case "multi_label_selection":
            return {"options": options, "visible_options": None, "options_order": "natural"}
        case _:
            marking = {"field": question.field, "allow_overlapping": True, "allow_character_annotation": True}
            return {"options": options, "visible_options": None} | marking


def _metadata(entry: Metadata) -> Json:
    bounds = {"values": None} if entry.type == "terms" else {"min": None, "max": None}
    return {
        "name": entry.name,
        "title": entry.title,
        "visible_for_annotators": entry.visible,
        "settings": {"type": entry.type} | bounds,
    }
