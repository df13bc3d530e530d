"""Settings files: their shape, and loading one with its guidelines."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from workspace.errors import InputError
from workspace.model import Schema

TASKS = ("visit-bench", "vision-mix", "arena", "pairs", "sft")
# A task that its settings file alone defines.
CUSTOM = "custom"
GUIDELINES_CHARACTERS = 10_000
MOST_HIDDEN_CHECKS = 0.5

_PACKAGE = Path(__file__).parent
# A wheel carries settings/ and guidelines/ inside the package; a checkout keeps them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

# The lengths are Argilla's.
Name = Annotated[str, Meta(min_length=1, max_length=200)]
Title = Annotated[str, Meta(min_length=1, max_length=500)]
Agent = Annotated[str, Meta(pattern=r"^[a-zA-Z0-9][a-zA-Z0-9_:./ -]*$", max_length=200)]
Reason = Annotated[str, Meta(pattern=r"^\w[\w-]*$", max_length=60)]
Action = Literal["drop", "flag", "keep"]
LICENCE_NOT_STATED = "not stated"
NON_COMMERCIAL = re.compile(r"\bby[ -]nc\b", re.IGNORECASE)
# The names that the mix's five sources go by, in lower case with a space between words.
MIX_SOURCE_NAMES = (
    r"llava ?(human ?pref(erences?)?|rlhf|7b v1 preference)( ?10k)?",
    r"vl ?feedback|silkie",
    r"povid",
    r"rlhf ?v",
    r"rlaif ?v",
)


class Section(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class HubSource(Section):
    dataset: str
    config: str | None = None
    split: str | None = None


class Field(Section):
    name: Name
    title: Title
    # These three are for a custom task.
    type: Literal["text", "image", "chat"] = "text"
    column: str | None = None
    required: bool = True


class Question(Section):
    name: Name
    title: Title
    type: Literal["label_selection", "multi_label_selection", "rating", "ranking", "span", "text"] = "label_selection"
    description: Annotated[str, Meta(min_length=1, max_length=1000)] | None = None
    required: bool = True
    # A list stands for labels that are their own texts.
    labels: dict[Name, Title] = {}
    # The text field that a span question marks.
    field: Name | None = None
    # For a custom task: the column that holds the source's answer, which is suggested.
    column: str | None = None

    def __post_init__(self) -> None:
        if self.type not in ("text", "span") and len(self.labels) < 2:
            raise ValueError(f"a {self.type} question needs at least two `labels`")
        if self.type == "span" and not (self.labels and self.field):
            raise ValueError("a span question needs `labels` and a `field`")
        if self.type == "rating" and not set(self.labels) <= set(map(str, range(11))):
            raise ValueError("the `labels` of a rating are whole numbers from 0 to 10")


class Metadata(Section):
    name: Name
    title: Title
    type: Literal["terms", "integer", "float"] = "terms"
    column: str | None = None
    visible: bool = True


class Vector(Section):
    name: Name
    title: Title
    text: Literal["prompt", "answer", "caption", "all"]


class Embedding(Section):
    model: str
    dimensions: Annotated[int, Meta(gt=0)]
    vectors: Annotated[list[Vector], Meta(max_length=5)]


class Check(Section):
    """What to do with the items that one of our signals finds."""

    action: Action
    threshold: Annotated[float, Meta(gt=0)] | None = None


class Rule(Section):
    """What to do with the items that meet the lead's own conditions."""

    where: str | Annotated[list[str], Meta(min_length=1)]
    action: Action

    @property
    def conditions(self) -> list[str]:
        return [self.where] if isinstance(self.where, str) else self.where


class Origin(Section):
    """Who made a part of the data, and on what terms."""

    agent: Agent = "source"
    by: Literal["human", "model"] | None = None
    licence: str = LICENCE_NOT_STATED
    non_commercial: bool = False

    def __post_init__(self) -> None:
        self.non_commercial |= bool(NON_COMMERCIAL.search(self.licence))


class Comparison(Section):
    """For battles that are there to rank models. People are then not shown a judge model's votes."""

    # The player that the others' win rates are against.
    reference: str = ""


class Settings(Section):
    """All that defines a dataset but its rows. docs/settings.md describes each key."""

    task: Literal["visit-bench", "vision-mix", "arena", "pairs", "sft", "custom", "argilla"]
    source: HubSource | None = None
    guidelines: str = ""
    columns: dict[str, str | list[str]] = {}
    values: dict[str, list[str | int | bool]] = {}
    fields: list[Field] = []
    questions: list[Question] = []
    metadata: list[Metadata] = []
    embedding: Embedding | None = None
    categories: dict[Name, Annotated[list[str], Meta(min_length=1)]] = {}
    periods: list[Annotated[str, Meta(pattern=r"^\d{6}-\d{6}$")]] = []
    checks: dict[Reason, Check] = {}
    rules: dict[Reason, Rule] = {}
    # Whether the home's other datasets are checked against this one for leaks.
    benchmark: bool = False
    # Whether annotators of pairs can also correct the better answer's text.
    rewrite: bool = False
    # The share of each annotator's queue that is hidden checks. None leaves a dataset's as it is.
    hidden_checks: Annotated[float, Meta(ge=0, le=MOST_HIDDEN_CHECKS)] | None = None
    comparison: Comparison | None = None
    origins: dict[str, Origin] = {}
    prediction_agent: Agent = "source"
    seed: int = 0
    # In place of all the above, for a dataset that Argilla exported.
    imported: Schema | None = None

    def __post_init__(self) -> None:
        vectors = self.embedding.vectors if self.embedding else []
        names = [part.name for parts in (self.fields, self.questions, self.metadata, vectors) for part in parts]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the name `{repeated[0]}` is used twice among fields, questions, metadata and vectors")

    def config_and_split(self, source: str, config: str | None, split: str | None) -> tuple[str | None, str | None]:
        """The settings' own config and split are defaults only for their own source."""
        if self.source and source == self.source.dataset:
            return config or self.source.config, split or self.source.split
        return config, split

    def origin(self, name: str) -> Origin:
        return self.origins.get(self.origin_key(name)) or Origin()

    def origin_key(self, name: str) -> str:
        """The entry of `origins` for a name: its own, one that names the same source of the mix, or else `all`."""
        if name in self.origins:
            return name
        source = mix_source(name)
        return next((key for key in self.origins if source and mix_source(key) == source), "all")


@lru_cache(1024)
def mix_source(name: str) -> str | None:
    """Which of MIX_SOURCE_NAMES a name holds as whole words, if just one."""
    words = re.sub(r"[\W_]+", " ", name.casefold())
    found = [source for source in MIX_SOURCE_NAMES if re.search(rf"\b({source})(data(set)?)?\b", words)]
    return found[0] if len(found) == 1 else None


def settings_path(task: str) -> Path:
    path = BUNDLED / "settings" / f"{task}.yaml" if task in TASKS else Path(task)
    if not path.is_file() or path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(
            f"{task!r} is no task, file or folder. Give {', '.join(TASKS)} or a .yaml settings file and then the "
            "source, or just a source."
        )
    return path


def load_settings(path: Path) -> Settings:
    """Read a settings file. In the result, `guidelines` holds the text of the file that it names."""
    try:
        # The base loader leaves every scalar as text, so that the labels `true` and `no` stay labels.
        document = yaml.load(path.read_bytes(), yaml.CBaseLoader)
        _spell_out_labels(document)
        settings = msgspec.convert(document, Settings, strict=False)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except msgspec.ValidationError as error:
        problem = _with_entry_name(str(error), document)
        raise InputError(f"{path}: {problem}. Compare it with the file that `workspace init` writes.") from error
    if settings.task == "argilla":
        raise InputError(f"{path}: `task` must be one of {', '.join(TASKS)} or {CUSTOM}.")
    if settings.guidelines:
        settings.guidelines = _read_guidelines(path, settings.guidelines)
    return settings


def _spell_out_labels(document: object) -> None:
    questions = document.get("questions") if isinstance(document, dict) else None
    for question in questions if isinstance(questions, list) else ():
        if isinstance(question, dict) and isinstance(question.get("labels"), list):
            question["labels"] = {str(label): label for label in question["labels"]}


def _with_entry_name(problem: str, document: dict[str, dict[str, object]]) -> str:
    """msgspec writes `checks[...]` for an entry of a mapping: find which one it means."""
    section, elided, _ = problem.rpartition("`$.")[2].partition("[...]")
    if elided and isinstance(document.get(section), dict):
        for key, value in document[section].items():
            try:
                msgspec.convert({"task": TASKS[0], section: {key: value}}, Settings, strict=False)
            except msgspec.ValidationError:
                problem = problem.replace("[...]", f".{key}", 1)
                break
    return problem.replace("`$.", "`")


def _read_guidelines(settings_file: Path, name: str) -> str:
    path = next((path for path in (settings_file.parent / name, BUNDLED / "guidelines" / name) if path.is_file()), None)
    if path is None:
        raise InputError(f"{settings_file}: `guidelines` names {name}, which is not beside it. Correct the path.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{settings_file}: the `guidelines` file {name} is not UTF-8. Save it as UTF-8.") from error
    if len(text) > GUIDELINES_CHARACTERS:
        raise InputError(
            f"{settings_file}: the `guidelines` in {name} have {len(text):,} characters. "
            f"Shorten them to Argilla's limit of {GUIDELINES_CHARACTERS:,}."
        )
    return text
