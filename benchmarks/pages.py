"""An annotator's pages of records: the queue, filtered, searched and sorted."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from benchmarks.measure import p95, seconds, show
from harness.annotator import Annotator, metadata, terms

REQUESTS = 60


def measure_pages(person: Annotator, words: Sequence[str]) -> None:
    """The first page of each view, and the page after it. A view that is drawn again is not new to the server."""
    rng, vocabulary = random.Random(0), sorted(set(words))
    origins = [record["metadata"]["origin"] for record in person.page(limit=100)]
    views: dict[str, Callable[[], dict[str, Any]]] = {
        "the queue": dict,
        "filter": lambda: {"filters": [terms(metadata("origin"), rng.choice(origins))]},
        "text search, any word of the answers": lambda: {"query": {"text": {"q": rng.choice(vocabulary)}}},
        "text search, words as often as they are used": lambda: {"query": {"text": {"q": rng.choice(words)}}},
        "sort": lambda: {"sort": [{"scope": metadata("origin"), "order": rng.choice(["asc", "desc"])}]},
    }
    for work, draw in views.items() if origins else ():
        drawn = (draw() for _ in range(REQUESTS))
        pages = [[seconds(partial(person.page, offset=offset, **view)) for offset in (0, 10)] for view in drawn]
        first, later = zip(*pages, strict=True)
        show(
            work, f"p95 {p95(first):.0f} ms, slowest {1000 * max(first):.0f} ms; its next page p95 {p95(later):.0f} ms"
        )
