"""What each kind of data means: item to record, verdict to outcome, and row and outcome to cleaned row."""

from workspace.home.dataset import Dataset
from workspace.settings import Settings
from workspace.tasks.arena import Arena
from workspace.tasks.custom import Custom
from workspace.tasks.imported import Imported
from workspace.tasks.instructions import Instructions
from workspace.tasks.preferences import Preferences
from workspace.tasks.task import Task
from workspace.tasks.vision_mix import VisionMix
from workspace.tasks.visit_bench import VisitBench

TASKS: dict[str, type[Task]] = {
    "visit-bench": VisitBench,
    "vision-mix": VisionMix,
    "arena": Arena,
    "pairs": Preferences,
    "sft": Instructions,
    "custom": Custom,
    "argilla": Imported,
}


def task_for(settings: Settings) -> Task:
    return TASKS[settings.task](settings)


def task_of(dataset: Dataset) -> Task:
    return TASKS[dataset.settings.task](dataset.settings, dataset.is_remote)
