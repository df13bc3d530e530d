"""Filling in the images that rows only name, or whose own bytes are broken."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from workspace.enrich.workers import Workers, threads
from workspace.pipeline.ingest import store_images
from workspace.pipeline.work import Work
from workspace.sources.pictures import Downloader, ImageFolder, MissingImageError, is_url
from workspace.sources.source import Source

CONCURRENT_FETCHES = 8


def link_images(
    work: Work, sources: Sequence[Source], folder: Path | None, allow_private: bool, workers: Workers
) -> Counter[str]:
    """Look again for every image that is not yet whole in the home. Return why the others were not found."""
    dataset = work.dataset
    links = dataset.links.value
    intact = work.images.intact(dataset.image_shas.value)
    good = {sha for sha, facts in work.images.facts(intact).items() if not facts.problem}
    beside = {source.key: source.folder for source in sources}
    wanted: dict[tuple[Path | None, str], list[tuple[list[str], int]]] = defaultdict(list)
    for source in work.manifest.sources:
        if not source.named_images and not (folder and len(good) < len(dataset.image_shas.value)):
            continue
        root = folder or beside.get(source.key)
        for item in (row.item for row in dataset.rows_of(source) if row.item):
            shas = links.get(item.id) or [picture.sha for picture in item.pictures]
            for position, picture in enumerate(item.pictures):
                if picture.name and shas[position] not in good and (folder or not picture.sha):
                    links[item.id] = shas
                    wanted[root, picture.name].append((shas, position))

    downloader, open_folder = Downloader(allow_private), cache(partial(ImageFolder, search=folder is not None))
    failures: Counter[str] = Counter()

    def fetch(key: tuple[Path | None, str]) -> bytes | str:
        root, name = key
        try:
            if is_url(name) and not folder:
                return downloader.read(name)
            if root is None:
                raise MissingImageError("was not looked for, without --images")
            return open_folder(root).read(name)
        except MissingImageError as error:
            return str(error)

    def found() -> Iterator[dict[str, bytes]]:
        with threads(CONCURRENT_FETCHES) as fetchers:
            fetched = fetchers.map(fetch, ((key, key) for key in wanted))
            for key, content in work.counting("Finding images", fetched, len(wanted)):
                if isinstance(content, str):
                    failures[content] += 1
                    continue
                sha = hashlib.sha256(content).hexdigest()
                for shas, position in wanted[key]:
                    shas[position] = sha
                yield {sha: content}

    if wanted:
        store_images(work, found(), workers)
        dataset.links.save({item_id: shas for item_id, shas in links.items() if any(shas)})
    return failures
