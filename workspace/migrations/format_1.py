"""From format 1 to format 2.

A dataset's new files are written beside its old ones, and saving its new manifest commits them. Answers, accounts,
keys, images, vectors and models' replies stay where they are.
"""

from collections import defaultdict
from contextlib import closing

from msgspec.structs import replace

from workspace.embedded.connection import REPEATABLE_SCRIPTS, connect, script
from workspace.embedded.database import transaction
from workspace.home import Home
from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset, remove_leftovers
from workspace.home.files import digest, remove_files
from workspace.home.manifest import Manifest
from workspace.home.vectors import STEP as VECTORS_STEP
from workspace.home.vectors import vector_inputs
from workspace.layouts.visit_bench import PREDICTION
from workspace.migrations import format_1_files as old
from workspace.migrations.format_1_rows import convert_sources
from workspace.model import Progress, Reading, Vote
from workspace.signals import stored
from workspace.sync import publish, vectors


def upgrade(home: Home, progress: Progress) -> None:
    if home.database.exists():
        with closing(connect(home)) as db:
            db.executescript(f"BEGIN IMMEDIATE; {script(*REPEATABLE_SCRIPTS)} COMMIT;")
    for manifest in list(old.manifests(home.datasets)):
        _upgrade_dataset(home, manifest, progress)
    for dataset in Dataset.all(home):
        remove_files([dataset.path / name for name in old.FILES], dataset.path)
        remove_leftovers(home, dataset.name)
    remove_files(home.path.glob(".backup-????????/snapshot.db*"), home.path)  # what a killed backup left


def _upgrade_dataset(home: Home, was: old.Manifest, progress: Progress) -> None:
    settings = replace(was.settings, benchmark=was.settings.task == "visit-bench")
    manifest = Manifest(was.name, settings, was.location, was.schema, against=was.against, review=was.review)
    manifest.sample, manifest.trust_answers = was.sample, was.trust_answers
    dataset = Dataset(home, manifest)
    dataset.replace_sources(convert_sources(dataset, was.sources, progress))
    with closing(dataset.db):
        _convert_signals(dataset)
        _convert_opinions(dataset)
        _convert_records(dataset)
        _convert_vectors(dataset, was)
        dataset.save()


def _convert_signals(dataset: Dataset) -> None:
    readings = defaultdict(list)
    for finding in old.document(dataset.path / "findings.json", list[old.Finding]):
        reading = Reading(
            finding.item_id, finding.similarity or 1, finding.detail, finding.other, finding.other_dataset
        )
        readings[finding.reason].append(reading)
    # No signal has version 0, so each is run again before it is next used.
    dataset.signals.replace({reason: (SignalVersion("check", 0), found) for reason, found in readings.items()})
    if sample := old.document(dataset.path / "audit.json", dict[str, old.Draw]):
        stored.save_audit(dataset, {i: stored.Draw(draw.position, draw.answered_before) for i, draw in sample.items()})


def _convert_opinions(dataset: Dataset) -> None:
    votes = []
    for item_id, opinion in old.document(dataset.path / "opinions.json", dict[str, old.Opinion]).items():
        values = {PREDICTION: opinion.prediction} if opinion.prediction else opinion.labels
        votes.append(Vote(item_id, opinion.model, "model", values, at=opinion.at, name=opinion.model))
    dataset.votes.put(votes)


def _convert_records(dataset: Dataset) -> None:
    """Note which records were written, and in our own server's database which of them were deleted since."""
    written = old.journal(dataset.path / "shown.jsonl").keys() & set(dataset.items.ids)
    dataset.records.note_shown(dict.fromkeys(written, publish.UNKNOWN))
    dataset.manifest.done[publish.STEP] = publish.OUTDATED
    if dataset.is_remote or not dataset.home.database.exists():
        return
    query = """
        INSERT OR IGNORE INTO ws_deleted_records SELECT id, ?2 FROM datasets WHERE id = ?1
        AND NOT EXISTS (SELECT 1 FROM records WHERE dataset_id = ?1 AND external_id = ?2)
    """
    with closing(connect(dataset.home)) as db, transaction(db):
        db.executemany(query, [(dataset.manifest.location.dataset_id, item_id) for item_id in written])


def _convert_vectors(dataset: Dataset, was: old.Manifest) -> None:
    settings, categories = dataset.settings, old.journal(dataset.path / "embedded.jsonl")
    if not settings.embedding or not categories:
        return
    if inferred := [Reading(item_id, category) for item_id, category in categories.items() if category]:
        dataset.signals.extend(stored.CATEGORY, stored.INTERNAL, inferred)
    recipe = was.done.get("vector recipe", "")[: vectors.RECIPE_CHARACTERS]
    variants = zip(dataset.items.ids, vectors.variants(dataset, blind=()).to_list(), strict=True)
    dataset.records.note_vectors({i: vectors.stamp(recipe, variant) for i, variant in variants if i in categories})
    if was.done.get("vectors") == digest(
        [source.folder for source in was.sources], settings.embedding, settings.categories
    ):
        dataset.manifest.done[VECTORS_STEP] = vector_inputs(dataset)
