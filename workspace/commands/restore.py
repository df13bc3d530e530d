"""`restore`: replacing a home's contents with a backup."""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import ExitStack, closing
from pathlib import Path

from workspace.commands.backup import REQUIRED_FILES, Contents, count_answers
from workspace.commands.opening import open_home
from workspace.embedded import restored_accounts
from workspace.embedded.connection import connect
from workspace.embedded.database import as_json, scalar
from workspace.errors import InputError, counted
from workspace.home import Home, HomePath, own_files, read_format_version
from workspace.home.dataset import Dataset
from workspace.home.swap import UNPACKING, swap_in
from workspace.judging.votes import keep_decisions
from workspace.migrations import upgrade
from workspace.model import Progress, silent
from workspace.stores import find_review_store

DAMAGE = (
    zipfile.BadZipFile,
    KeyError,
    EOFError,
    zlib.error,
    IsADirectoryError,
    NotImplementedError,
    sqlite3.DatabaseError,
)
ELSEWHERE = "Restore into a new WORKSPACE_HOME"


def restore(
    file: str | Path,
    *,
    overwrite: bool = False,
    destroy_answers: bool = False,
    home: HomePath = None,
    progress: Progress = silent,
) -> Contents:
    """Replace the home's datasets and answers with a backup's, once all of it has been unpacked and checked.

    Who can sign in stays as it is now, if the backup is of this home.
    """
    opened = open_home(home, progress)
    with ExitStack() as stack:
        try:
            stack.enter_context(opened.lock("serve").acquire(blocking=False))
        except TimeoutError:
            raise InputError(f"A server is running on {opened.path}. Stop it, then restore.") from None
        for dataset in Dataset.all(opened):
            stack.enter_context(opened.changing(dataset.name, progress))
        folder = opened.path / UNPACKING
        shutil.rmtree(folder, ignore_errors=True)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        _unpack(Path(file).expanduser(), folder, progress)
        saved = Home(folder)
        upgrade(saved, progress)
        _refuse_name_clashes(opened, saved)
        notes = _prepare_to_replace(opened, saved, overwrite, destroy_answers) if opened.database.exists() else []
        swap_in(opened)
    return Contents([dataset.name for dataset in Dataset.all(opened)], count_answers(opened.database), notes)


def _unpack(source: Path, folder: Path, progress: Progress) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            read_format_version(archive.read("format-version").decode(errors="replace"), source)
            for required in REQUIRED_FILES:
                archive.getinfo(required)
            members = archive.infolist()
            for done, member in enumerate(members, 1):
                Path(archive.extract(member, folder)).chmod(0o700 if member.is_dir() else 0o600)  # checks its CRC
                progress("Unpacking", done, len(members))
        with closing(sqlite3.connect(folder / "argilla.db")) as db:
            if (verdict := scalar(db, "PRAGMA quick_check")) != "ok":
                raise sqlite3.DatabaseError(verdict)
    except FileNotFoundError:
        raise InputError(f"{source} does not exist. Give a file that `workspace backup` wrote.") from None
    except DAMAGE as error:
        raise InputError(
            f"{source} is damaged or is not a backup ({error}). Nothing was changed. Use another copy."
        ) from error


def _refuse_name_clashes(home: Home, saved: Home) -> None:
    for dataset in Dataset.all(saved):
        folder = home.datasets / dataset.name
        is_ours = (folder / own_files.DATASET_DATABASE).exists()
        if folder.is_file() or ((folder / "manifest.json").exists() and not is_ours):
            raise InputError(f"The backup's {dataset.name} would take the place of your own {folder}. {ELSEWHERE}.")


def _prepare_to_replace(home: Home, saved: Home, overwrite: bool, destroy_answers: bool) -> list[str]:
    """Refuse to lose anything unasked, and give the backup the home's accounts. Return what differs from it."""
    try:
        lost = len(_answers(home) - _answers(saved))
        strangers = restored_accounts.of_another_home(home, saved)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{home.database} cannot be read ({error}). {ELSEWHERE}.") from error
    if lost and not destroy_answers:
        raise InputError(
            f"{home.path} has {counted(lost, 'answer')} that the backup lacks, which restoring would destroy. "
            f"{ELSEWHERE}, or pass --destroy-answers."
        )
    gone = [dataset.name for dataset in Dataset.all(home) if not Dataset.find(saved, dataset.name)]
    gone += [f"the account {username}" for username in strangers]
    if gone and not (overwrite or destroy_answers):
        raise InputError(f"Restoring would remove {', '.join(gone)}. {ELSEWHERE}, or pass --overwrite.")
    if strangers:
        return [f"The backup is of another home, whose logins now apply. Removed: {', '.join(strangers)}."]
    return restored_accounts.carry_over(home, saved)


def _answers(home: Home) -> set[tuple[str, ...]]:
    """Every answer in a home: those in Argilla, those kept from deleted records, and the lead's decisions."""
    query = """
        SELECT dataset_id, coalesce(external_id, records.id), user_id, responses.status, "values"
        FROM responses JOIN records ON records.id = record_id
        UNION SELECT dataset_id, item_id, user_id, status, "values" FROM ws_deleted_responses
    """
    with closing(connect(home)) as db:
        reviews = {dataset.manifest.review.dataset_id for dataset in Dataset.all(home) if dataset.manifest.review}
        answers = {row for row in db.execute(query) if row[0] not in reviews}
    for dataset in Dataset.all(home):
        answers.update((dataset.name, *decision) for decision in _decisions(dataset))
    return answers


def _decisions(dataset: Dataset) -> list[tuple[str, ...]]:
    with closing(dataset.db):
        if not dataset.is_remote and (review := find_review_store(dataset)):
            keep_decisions(dataset, review)
        finals = [vote for vote in dataset.votes.read() if vote.kind == "lead"]
        overrides = [(override.decision, str(override.at)) for override in dataset.overrides.read()]
        return [*((vote.item_id, vote.voter, vote.status, as_json(vote.values)) for vote in finals), *overrides]
