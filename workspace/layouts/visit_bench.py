"""VisIT-Bench: images, an instruction, a caption for each image, GPT-4's answer and three ratings of it."""

from typing import Any

from workspace.errors import InvalidRowError
from workspace.layouts.argilla_responses import flat_responses
from workspace.layouts.cells import Cells
from workspace.layouts.layout import Layout, item_id
from workspace.layouts.pairs import pair_fields
from workspace.model import Field, Item, Labels, Picture, Record, Text
from workspace.sources.source import Source

CORRECT = "human-ratings-gpt4-correct"
CAPTION_PROBLEM = "human-ratings-problem-in-caption"
PREDICTION_PROBLEM = "human-ratings-problem-in-gpt4"
PREDICTION = "gpt4-prediction"
# Each rating's question, and the role of its column.
RATINGS = {CORRECT: "correct", CAPTION_PROBLEM: "problem-in-caption", PREDICTION_PROBLEM: "problem-in-prediction"}
YES_OR_NO = ("true", "false")


def benchmark_fields(pictures: list[Picture], instruction: str, captions: list[str], answer: str) -> dict[str, Field]:
    numbered = {f"caption-{number}": Text(caption) for number, caption in enumerate(captions, 1)}
    return {**pair_fields(pictures, instruction, [answer]), **numbered}


def _parse(cells: Cells, source: Source) -> Item:
    cells.require("image", "instruction", "caption")
    if cells.is_mapped("prediction"):
        cells.require("prediction")
    pictures = cells.pictures("image")
    several = len(pictures) > 1 or cells.column("image") == "images"
    if several and cells.column("image") != "images":
        cells.row["images"] = cells.row.pop(cells.column("image"))
    instruction, captions = cells.text("instruction"), _captions(cells, several)
    if not instruction.strip():
        raise cells.error("instruction", "is empty")
    if not "".join(captions).strip():
        raise cells.error("caption", "is empty")
    prediction = cells.text("prediction") if cells.filled("prediction") else ""
    labels = _ratings(cells)
    identity = item_id(pictures, instruction, captions, prediction)
    fields = benchmark_fields(pictures, instruction, captions, prediction)
    return Item(identity, fields, labels=labels, brought=_earlier_answers(cells, identity))


def _captions(cells: Cells, several: bool) -> list[str]:
    value = cells.get("caption")
    is_list_in_text = several and isinstance(value, str) and value.lstrip().startswith("[")
    if isinstance(value, list) or is_list_in_text:
        return [caption for caption in cells.nested("caption", list[Any]) if isinstance(caption, str)]
    return [cells.text("caption")]


def _ratings(cells: Cells) -> Labels:
    """The source's ratings. They are stored as booleans, however the source spells them."""
    labels = {name: cells.label(role, YES_OR_NO) for name, role in RATINGS.items() if cells.filled(role)}
    for name, label in labels.items():
        cells.row[cells.column(RATINGS[name])] = label == "true"
    return labels


def _earlier_answers(cells: Cells, identity: str) -> Record | None:
    responses = flat_responses(cells.row, identity, [*RATINGS, PREDICTION])
    for response in responses:
        if any(response.values[name] not in YES_OR_NO for name in RATINGS if name in response.values):
            raise InvalidRowError("has a response that is neither true nor false")
    return Record(identity, responses=responses) if responses else None


LAYOUT = Layout(
    "visit-bench",
    _parse,
    optional=("id", "image", "instruction", "caption", "prediction", *RATINGS.values()),
    name="VisIT-Bench's",
)
