"""Finding what may be copies of a picture: resized, recompressed, cropped a little, mirrored or turned grey.

Candidates come from the lowest frequencies of the 32x32 fingerprints, which survive a crop. Each candidate pair is
then aligned (Lucas-Kanade, for scale and shift) and scored by how well its fine detail correlates, which different
photos with the same composition fail. A cropped drawing can fail too, since its margins and fine lines are most of
its thumbnail, so drawings that are left over get a closer search. Charts from one template pass either way, so
`originals` confirms what is found here.
"""

import math
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.signals.crop_search import Search, best_crops, gaussian
from workspace.signals.neighbours import Indices, Vectors, first_of_group, nearest

Fingerprints = NDArray[np.uint8]

SIDE = 32
FREQUENCIES = 6
CANDIDATE_COSINE = 0.85
ALIGNMENT_STEPS = 5
BLOCK = 1024
GROUND = 24  # half of a drawing's thumbnail is within this many grey levels
DRAWING_COSINE = 0.7
DRAWING_SEARCH = Search(moves=13, blur=0.8, strong=1)
# Lines finer than a thumbnail's pixels take about this from the correlation of a true crop.
FINE_LINES = 0.1

_AXIS = np.linspace(-1, 1, SIDE, dtype=np.float32)
_BLUR = gaussian(SIDE, 1.5)


class View(NamedTuple):
    """A part of a picture, in coordinates that run from -1 to 1."""

    height: float = 1.0
    down: float = 0.0
    width: float = 1.0
    across: float = 0.0
    mirrored: bool = False


_CROPS = [(1.0, 0.0, 0.0), (0.85, 0.0, 0.0), *((0.92, y, x) for y in (-0.08, 0.08) for x in (-0.08, 0.08))]
VIEWS = [View(zoom, y, zoom, x, mirrored) for zoom, y, x in _CROPS for mirrored in (False, True)]
_SPANS = [(1.0, 0.0), (0.93, -0.07), (0.93, 0.0), (0.93, 0.07)]
DRAWING_VIEWS = [View(*rows, *columns, mirrored) for rows in _SPANS for columns in _SPANS for mirrored in (False, True)]


class Match(NamedTuple):
    first: int
    second: int
    similarity: float
    is_rough: bool = False  # found only by the search for drawings


def copies_of(originals: Fingerprints, pictures: Fingerprints, threshold: float) -> list[Match]:
    """For each of `pictures` that is a copy of an original, a match from the original's index to its own."""
    # Either can be the crop, so search both ways.
    matches = [Match(original, own, score) for own, original, score, _ in _search(pictures, originals, threshold)]
    # An original finds only its nearest copies, so repeat without those until it finds no more.
    rest = np.setdiff1d(np.arange(len(pictures)), [match.second for match in matches])
    while more := _search(originals, pictures[rest], threshold):
        matches += [Match(original, int(rest[own]), score) for original, own, score, _ in more]
        rest = np.setdiff1d(rest, [match.second for match in matches])
    more = _search_drawings(pictures[rest], originals, threshold)
    matches += [Match(original, int(rest[own]), score, is_rough=True) for own, original, score, _ in more]
    return list({match.second: match for match in sorted(matches, key=attrgetter("similarity"))}.values())


def group_copies(fingerprints: Fingerprints, threshold: float) -> tuple[Indices, Vectors]:
    """For each picture, the first one that it is a copy of (or itself), and the similarity of its best match."""
    count = len(fingerprints)
    links = np.empty((0, 2), np.intp)
    similarity = np.zeros(count, np.float32)
    groups = np.arange(count)
    for search in (_search, _search_drawings):
        # A search links a picture only to its nearest copy, so repeat with one picture from each group that grew.
        while len(leaders := np.unique(groups)) > 1 and (matches := search(fingerprints[leaders], None, threshold)):
            pairs = leaders[np.array([match[:2] for match in matches])]
            np.maximum.at(similarity, pairs, np.array([[match.similarity] for match in matches], np.float32))
            links = np.vstack([links, pairs])
            groups = first_of_group(count, links)
    return groups, similarity


def likeliest_wholes(fingerprints: Fingerprints) -> dict[int, int]:
    """For each picture that may be a crop of an earlier one, the likeliest."""
    matches = sorted(_search(fingerprints, None, 0), key=attrgetter("similarity"))
    return {crop: whole for whole, crop, *_ in matches if whole < crop}


def _search_drawings(pictures: Fingerprints, others: Fingerprints | None, threshold: float) -> list[Match]:
    """Look for each drawing of `pictures` among `others`, or among the rest of `pictures`."""
    own = _drawings(pictures)
    targets, theirs = (pictures, own) if others is None else (others, _drawings(others))
    if not len(own) or len(theirs) < (2 if others is None else 1):
        return []
    crop, whole, view = _as_crops(pictures[own], None if others is None else others[theirs]).T
    scores = _edge_scores(targets, theirs[whole], pictures, own[crop], view)
    matches = _matches(own[crop], theirs[whole], scores, threshold)
    if others is None:
        return matches
    whole, crop, view = _as_wholes(pictures[own], others[theirs]).T
    scores = _edge_scores(pictures, own[whole], others, theirs[crop], view)
    return matches + _matches(own[whole], theirs[crop], scores, threshold)


def _edge_scores(wholes: Fingerprints, whole: Indices, crops: Fingerprints, crop: Indices, view: Indices) -> Vectors:
    """The similarity of each indexed crop to the part of its whole that fits it best."""
    views, scores = np.array(DRAWING_VIEWS, np.float32), np.empty(len(view), np.float32)
    for block in (slice(start, start + BLOCK) for start in range(0, len(view), BLOCK)):
        turned = _turned(wholes[whole[block]], views[view[block]])
        scores[block] = best_crops(turned, crops[crop[block]], DRAWING_SEARCH)[1]
    return np.minimum(scores + FINE_LINES, 1)


def _drawings(fingerprints: Fingerprints) -> Indices:
    """Those that are mostly a plain ground."""
    sampled = fingerprints[:, ::3, ::3]
    levels = np.sort(sampled.reshape(-1, math.prod(sampled.shape[1:])), axis=1, kind="stable")
    half = levels.shape[1] // 2
    return np.flatnonzero((levels[:, half:] - levels[:, :-half]).min(axis=1) <= GROUND)


def _as_crops(drawings: Fingerprints, others: Fingerprints | None) -> Indices:
    """Rows of (drawing, other, view): the part of another that each is most like."""
    views = _describe(drawings if others is None else others, DRAWING_VIEWS).reshape(-1, FREQUENCIES**2)
    owners = np.arange(len(drawings)) if others is None else None
    drawing, view = nearest(_describe(drawings, [View()])[:, 0], views, DRAWING_COSINE, owners, len(DRAWING_VIEWS)).T
    return np.column_stack([drawing, *np.divmod(view, len(DRAWING_VIEWS))])


def _as_wholes(drawings: Fingerprints, others: Fingerprints) -> Indices:
    """Rows of (drawing, other, view): the other that a part of each is most like."""
    views = _describe(drawings, DRAWING_VIEWS).reshape(-1, FREQUENCIES**2)
    described = _describe(others, [View()])[:, 0]
    view, other = nearest(views, described, DRAWING_COSINE).T
    best = _closest_of_each(view // len(DRAWING_VIEWS), views[view], described[other])
    return np.column_stack([view[best] // len(DRAWING_VIEWS), other[best], view[best] % len(DRAWING_VIEWS)])


def _closest_of_each(keys: Indices, probes: Vectors, targets: Vectors) -> Indices:
    """Of the pairs that share a key, the one with the highest cosine."""
    order = np.argsort(-np.einsum("ij,ij->i", probes, targets), kind="stable")
    return order[np.unique(keys[order], return_index=True)[1]]


def _matches(first: Indices, second: Indices, scores: Vectors, threshold: float) -> list[Match]:
    return [Match(int(first[i]), int(second[i]), float(scores[i])) for i in np.flatnonzero(scores >= threshold)]


def _turned(fingerprints: Fingerprints, views: Vectors) -> Fingerprints:
    return np.where(views[:, 4, None, None], fingerprints[:, :, ::-1], fingerprints)


def _search(wholes: Fingerprints, crops: Fingerprints | None, threshold: float) -> list[Match]:
    """Look for each of `wholes` among `crops`, or among the others of `wholes`."""
    targets = wholes if crops is None else crops
    if not len(wholes) or not len(targets):
        return []
    probes, described = _describe(wholes, VIEWS), _describe(targets, [View()])[:, 0]
    owners = np.repeat(np.arange(len(wholes)), len(VIEWS))
    probes = probes.reshape(len(owners), -1)
    probe, second = nearest(probes, described, CANDIDATE_COSINE, owners if crops is None else None).T
    # Where several views found the same picture, align it once, starting from the closest of them.
    chosen = _closest_of_each(owners[probe] * len(targets) + second, probes[probe], described[second])
    matches = []
    for start in range(0, len(chosen), BLOCK):
        block = chosen[start : start + BLOCK]
        first, other = owners[probe[block]], second[block]
        scores = _similarity(wholes[first], targets[other], np.array(VIEWS, np.float32)[probe[block] % len(VIEWS)])
        matches += _matches(first, other, scores, threshold)
    return matches


def _describe(fingerprints: Fingerprints, views: list[View]) -> Vectors:
    """A unit vector for each picture and view."""
    basis = np.hstack([_basis(view) for view in views])
    flat = fingerprints.reshape(len(fingerprints), -1)
    blocks = (flat[start : start + BLOCK] @ basis for start in range(0, len(flat), BLOCK))
    return np.vstack([_unit(block.reshape(len(block), len(views), -1)) for block in blocks])


@cache
def _basis(view: View) -> Vectors:
    frequency = np.arange(FREQUENCIES, dtype=np.float32)
    cosines = np.cos(np.pi * np.outer(frequency, np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
    down, across = cosines @ _sampler(*np.array([[view.height, view.width], [view.down, view.across]], np.float32))
    # Photos have most of their energy in the very lowest frequencies, which tell them apart least.
    weights = np.sqrt(np.hypot(*np.meshgrid(frequency, frequency))).reshape(-1, 1)
    return (np.kron(down, across[:, ::-1] if view.mirrored else across) * weights).T


def _similarity(wholes: Fingerprints, crops: Fingerprints, views: Vectors) -> Vectors:
    whole, crop = _standard(_turned(wholes, views)), _standard(crops)
    count = len(whole)
    blurred_whole, blurred_crop = _BLUR @ whole @ _BLUR.T, _BLUR @ crop @ _BLUR.T
    dy, dx = np.gradient(blurred_crop, _AXIS[1] - _AXIS[0], axis=(1, 2))
    # How the crop changes with: vertical scale and shift, horizontal scale and shift, contrast, brightness.
    slopes = np.stack([dy * _AXIS[:, None], dy, dx * _AXIS, dx, blurred_crop, np.ones_like(crop)], axis=1)
    slopes = slopes[..., 2:-2, 2:-2].reshape(count, 6, -1)
    solver = np.linalg.inv(slopes @ slopes.mT + 1e-2 * np.eye(6, dtype=np.float32)) @ slopes
    frame = views[:, :4]
    for _ in range(ALIGNMENT_STEPS):
        error = (blurred_crop - _warp(blurred_whole, frame))[:, 2:-2, 2:-2].reshape(count, -1, 1)
        frame = np.clip(frame + (solver @ error)[:, :4, 0], (0.72, -0.25) * 2, (1.25, 0.25) * 2).astype(np.float32)
    return np.minimum((_detail(_warp(whole, frame)) * _detail(crop)).sum(axis=1), 1)


def _warp(images: Vectors, frame: Vectors) -> Vectors:
    return _sampler(frame[:, 0], frame[:, 1]) @ images @ _sampler(frame[:, 2], frame[:, 3]).mT


def _sampler(scale: Vectors, shift: Vectors) -> Vectors:
    """Matrices that resample one axis by linear interpolation."""
    position = (np.clip(scale[:, None] * _AXIS + shift[:, None], -1, 1) + 1) * ((SIDE - 1) / 2)
    return np.maximum(0, 1 - np.abs(position[:, :, None] - np.arange(SIDE, dtype=np.float32)))


def _detail(images: Vectors) -> Vectors:
    """Edges, compressed so that one strong outline that two pictures share cannot outweigh all the rest."""
    edges = (images - _BLUR @ images @ _BLUR.T)[:, 2:-2, 2:-2].reshape(len(images), -1)
    return _unit(np.tanh(edges / (edges.std(axis=1, keepdims=True) + 1e-6)))


def _standard(fingerprints: Fingerprints) -> Vectors:
    images = fingerprints.astype(np.float32)
    return (images - images.mean(axis=(1, 2), keepdims=True)) / (images.std(axis=(1, 2), keepdims=True) + 1e-3)


def _unit(vectors: Vectors) -> Vectors:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
