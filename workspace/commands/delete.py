"""`delete`: removing a dataset from Argilla and from the home."""

from workspace.commands.opening import changing, open_home
from workspace.errors import InputError, counted
from workspace.home import HomePath
from workspace.home.dataset import Dataset, remove_leftovers
from workspace.intake.sdk_datasets import find_made_elsewhere
from workspace.judging.votes import Votes, read_votes
from workspace.model import Progress, silent
from workspace.stores import find_review_store, store_at


def delete(name: str, *, destroy_answers: bool = False, home: HomePath = None, progress: Progress = silent) -> int:
    """Delete a dataset, and return how many answers went with it."""
    opened = open_home(home, progress)
    if not Dataset.find(opened, name) and (location := find_made_elsewhere(opened, name)):
        made_elsewhere = store_at(opened, name, location)
        answers = _refuse_to_lose(name, len(made_elsewhere.responses()), destroy_answers)
        made_elsewhere.delete()
        return answers
    with changing(name, home, progress) as dataset:
        store = store_at(opened, name, dataset.manifest.location)
        votes = read_votes(dataset, store) if store.locate() else Votes([])
        given = len(votes.stored("annotator", "lead")) + len(votes.overrides)
        answers = _refuse_to_lose(name, given, destroy_answers)
        for each in (find_review_store(dataset), store):
            if each and each.locate():
                each.delete()
        _discard_images(dataset)
        (dataset.path / "manifest.json").unlink()
        dataset.db.close()
        remove_leftovers(opened, name)
    return answers


def _refuse_to_lose(name: str, answers: int, destroy_answers: bool) -> int:
    if answers and not destroy_answers:
        raise InputError(
            f"{name} has {counted(answers, 'answer')}, which deleting it would destroy. "
            "Export it or make a backup, then pass --destroy-answers."
        )
    return answers


def _discard_images(dataset: Dataset) -> None:
    """Remove the images that no other dataset shows."""
    home = dataset.home
    # Another dataset's push may be counting on an image that it has not yet listed as its own.
    others = [lock.stem for lock in home.path.glob("locks/dataset-*.lock") if lock.stem != f"dataset-{dataset.name}"]
    if not any(map(home.is_locked, others)):
        used = (other.rows.image_shas for other in Dataset.all(home) if other.name != dataset.name)
        dataset.images.discard(dataset.rows.image_shas.difference(*used))
