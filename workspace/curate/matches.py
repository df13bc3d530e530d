"""Checks that compare items. Each groups by hash or searches an index; none compares all pairs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

import numpy as np
import xxhash
from msgspec import Struct

from workspace.curate import copies
from workspace.curate.neighbours import Vectors, first_of_group, nearest
from workspace.curate.text_faults import squeezed
from workspace.errors import InputError
from workspace.model import PREFERENCE, Finding, Item

PICTURES_AT_ONCE = 8192
# Lower than for dropping a row: keeping two different pictures on one side of a split costs nothing.
SPLIT_SIMILARITY = 0.65

LoadFingerprints = Callable[[Sequence[str]], tuple[list[str], copies.Fingerprints]]
"""Of the given images, those that have detail to compare, and their fingerprints."""


class Summary(Struct, gc=False):
    """The little that comparing an item takes, so that all of a dataset's fit in memory."""

    id: str
    pictures: tuple[str, ...]  # hashes, or names where the image is missing
    prompt: int
    opening: int
    text: int
    preferred: int
    context: int

    @classmethod
    def of(cls, item: Item) -> "Summary":
        prompt, answers = _hash(item.prompt), [_hash(answer) for answer in item.answers]
        label = item.labels.get(PREFERENCE)
        # Two models can give the same answer, and a vote on either is a vote of its own.
        context = hash((*sorted(item.models), item.metadata.get("turns")))
        opening = next((_hash(m.content) for side in item.conversations for m in side if m.role == "user"), prompt)
        pictures = tuple(picture.sha or f"{picture.name or item.id}?" for picture in item.pictures)
        preferred = answers[label == "b"] if label else 0
        return cls(item.id, pictures, prompt, opening, hash((prompt, *sorted(answers), context)), preferred, context)


def near_duplicates(summaries: Sequence[Summary], load: LoadFingerprints, threshold: float) -> Iterator[Finding]:
    """Items with the same text and copies of the same pictures. If they prefer different sides, they contradict."""
    for same_text in _groups(summaries, lambda summary: summary.text):
        original, similarity = _picture_groups(same_text, load, threshold)
        for first, *others in _groups(same_text, lambda s: tuple(original.get(p, p) for p in s.pictures)):  # noqa: B023
            for summary in others:
                score = min([1, *(similarity[p] for p in summary.pictures if p not in first.pictures)])
                detail = f"a near copy of item {first.id} (similarity {score:.2f})"
                yield Finding(summary.id, "near-duplicate", detail, first.id, similarity=round(score, 3))
            if opposite := next((summary for summary in others if summary.preferred != first.preferred), None):
                for summary in (first, *others):
                    other = opposite if summary.preferred == first.preferred else first
                    yield Finding(
                        summary.id, "contradiction", f"its near copy {other.id} prefers the other side", other.id
                    )


def leaks(
    summaries: Sequence[Summary], name: str, benchmark: Sequence[Summary], load: LoadFingerprints, threshold: float
) -> Iterator[Finding]:
    """Items that show a benchmark's picture or, if they have no picture, ask its prompt."""
    owner = {picture: summary.id for summary in reversed(benchmark) for picture in summary.pictures}
    asker = {prompt: summary.id for summary in reversed(benchmark) for prompt in (summary.prompt, summary.opening)}
    known, originals = load(list(owner))
    pictures = list(dict.fromkeys(picture for summary in summaries for picture in summary.pictures))
    leaked = {picture: (owner[picture], 1.0) for picture in set(known).intersection(pictures)}
    pictures = [picture for picture in pictures if picture not in leaked] if known else []
    for start in range(0, len(pictures), PICTURES_AT_ONCE):
        shas, fingerprints = load(pictures[start : start + PICTURES_AT_ONCE])
        for match in copies.copies_of(originals, fingerprints, threshold):
            leaked[shas[match.second]] = owner[known[match.first]], match.similarity
    for summary in summaries:
        if hit := next((leaked[picture] for picture in summary.pictures if picture in leaked), None):
            detail = f"shows the picture of item {hit[0]} in {name} (similarity {hit[1]:.2f})"
            yield Finding(summary.id, "benchmark-leak", detail, hit[0], name, round(hit[1], 3))
        elif not summary.pictures and (other := asker.get(summary.prompt) or asker.get(summary.opening)):
            yield Finding(summary.id, "benchmark-leak", f"asks the prompt of item {other} in {name}", other, name, 1.0)


def paraphrase_groups(summaries: Sequence[Summary]) -> Iterator[list[Summary]]:
    """Sets of items that could be paraphrases of one another: the same pictures, or none, and the same models."""
    return _groups(summaries, lambda summary: (summary.pictures, summary.context))


def paraphrases(group: Sequence[Summary], vectors: Vectors, threshold: float) -> Iterator[Finding]:
    """Items whose every vector is close to an earlier item's. `vectors` is item by vector by dimension."""
    joined = vectors.reshape(len(group), -1) / np.sqrt(np.float32(vectors.shape[1]))
    # Equal texts have one vector between them: they are copies, or further pairs for one question.
    distinct = np.array(list({row.tobytes(): index for index, row in reversed(list(enumerate(joined)))}.values()))
    pairs = distinct[nearest(joined[distinct], joined[distinct], threshold, np.arange(len(distinct)))]
    for later, earlier in {int(max(pair)): int(min(pair)) for pair in pairs}.items():
        cosine = float((vectors[later] * vectors[earlier]).sum(axis=1).min())
        if cosine >= threshold and group[later].text != group[earlier].text:
            detail = f"says much the same as item {group[earlier].id} (cosine {cosine:.2f})"
            yield Finding(group[later].id, "paraphrase", detail, group[earlier].id, similarity=round(cosine, 3))


def held_out(summaries: Sequence[Summary], load: LoadFingerprints, size: float, seed: int) -> set[str]:
    """About `size` items (a share, or from 1 a count) that share no picture, or opening prompt, with the rest."""
    original, _ = _picture_groups(summaries, load, SPLIT_SIMILARITY)
    first_with: dict[Hashable, int] = {}
    links = [
        (index, first_with.setdefault(key, index))
        for index, summary in enumerate(summaries)
        for key in [original.get(picture, picture) for picture in summary.pictures] or [str(summary.opening)]
    ]
    groups = defaultdict(list)
    for summary, first in zip(summaries, first_of_group(len(summaries), np.array(links)).tolist(), strict=True):
        groups[first].append(summary.id)
    wanted = size if size >= 1 else max(1, size * len(summaries))
    test: set[str] = set()
    for group in sorted(groups.values(), key=lambda ids: _hash(f"{seed}{min(ids)}")):
        if abs(len(test) + len(group) - wanted) < abs(len(test) - wanted):
            test.update(group)
    if not 0 < len(test) < len(summaries):
        raise InputError(
            f"--test-size {size:g} cannot split {len(summaries):,} rows that form {len(groups):,} groups "
            "with a picture or prompt in common. Choose another size, or leave it out."
        )
    return test


def _picture_groups(
    summaries: Iterable[Summary], load: LoadFingerprints, threshold: float
) -> tuple[dict[str, str], dict[str, float]]:
    pictures = list(dict.fromkeys(picture for summary in summaries for picture in summary.pictures))
    if len(pictures) < 2:
        return {}, {}
    shas, fingerprints = load(pictures)
    first, similarity = copies.group_copies(fingerprints, threshold)
    return {sha: shas[i] for sha, i in zip(shas, first, strict=True)}, dict(zip(shas, similarity.tolist(), strict=True))


def _groups(summaries: Iterable[Summary], key: Callable[[Summary], Hashable]) -> Iterator[list[Summary]]:
    groups = defaultdict(list)
    for summary in summaries:
        groups[key(summary)].append(summary)
    return (group for group in groups.values() if len(group) > 1)


def _hash(text: str) -> int:
    return xxhash.xxh3_64_intdigest(squeezed(text.replace("<image>", "")).casefold().encode())
