"""Taking images into the home: each new one is decoded, and its file written."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from workspace import limits
from workspace.enrich.images import inspect
from workspace.home.images import Images, write_images
from workspace.model import ImageFacts
from workspace.model.basics import batched
from workspace.workers import Workers

JOB_BYTES = 2 * limits.MEBIBYTE
JOBS_AHEAD = 12  # more than one batch of rows makes, so that there is work while the next is parsed
DESCRIBED_AT_ONCE = 2000  # hashes are random, so each commit rewrites much of their index

Contents = dict[str, bytes]


def store_images(images: Images, batches: Iterable[Contents], workers: Workers) -> None:
    """Decode and keep the images, given by hash, that the home does not have yet."""
    underway: set[str] = set()

    def jobs() -> Iterator[tuple[Contents, Contents]]:
        for contents in batches:
            unseen = contents.keys() - underway
            new = sorted(unseen - images.intact(unseen))
            underway.update(new)
            yield from ((job, job) for job in _in_jobs(contents, new))

    def inspections() -> Iterator[tuple[str, tuple[ImageFacts, bytes]]]:
        folder = images.home.images
        for job, inspected in workers.map(partial(_take, folder if workers.are_local else None), jobs(), JOBS_AHEAD):
            if not workers.are_local:
                write_images(folder, job)
            yield from inspected.items()

    for some in map(dict, batched(inspections(), DESCRIBED_AT_ONCE)):
        images.describe(some)
        underway.difference_update(some)


def _in_jobs(contents: Contents, shas: list[str]) -> Iterator[Contents]:
    job, size = {}, 0
    for sha in shas:
        job[sha] = contents[sha]
        size += len(contents[sha])
        if size >= JOB_BYTES or sha == shas[-1]:
            yield job
            job, size = {}, 0


def _take(folder: Path | None, contents: Contents) -> dict[str, tuple[ImageFacts, bytes]]:
    if folder:
        write_images(folder, contents)
    return {sha: inspect(content) for sha, content in contents.items()}
