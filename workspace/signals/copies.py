"""Finding what may be copies of a picture: resized, recompressed, cropped a little, mirrored or turned grey.

Candidates come from the lowest frequencies of the 32x32 fingerprints, which survive a crop. Each candidate pair is
then aligned (Lucas-Kanade, for scale and shift) and scored by how well its fine detail correlates, which different
photos with the same composition fail. Charts from one template pass, so `originals` confirms what is found here.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.signals.neighbours import Indices, Vectors, first_of_group, nearest

Fingerprints = NDArray[np.uint8]

SIDE = 32
FREQUENCIES = 6
CANDIDATE_COSINE = 0.85
ALIGNMENT_STEPS = 5
BLOCK = 1024

_AXIS = np.linspace(-1, 1, SIDE, dtype=np.float32)


class View(NamedTuple):
    """A part of a picture, in coordinates that run from -1 to 1."""

    zoom: float = 1.0
    down: float = 0.0
    across: float = 0.0
    mirrored: bool = False


_CROPS = [(1.0, 0.0, 0.0), (0.85, 0.0, 0.0), *((0.92, y, x) for y in (-0.08, 0.08) for x in (-0.08, 0.08))]
VIEWS = [View(*crop, mirrored) for crop in _CROPS for mirrored in (False, True)]


class Match(NamedTuple):
    first: int
    second: int
    similarity: float


def copies_of(originals: Fingerprints, pictures: Fingerprints, threshold: float) -> list[Match]:
    """For each of `pictures` that is a copy of an original, a match from the original's index to its own."""
    # Either can be the crop, so search both ways.
    found = {own: Match(original, own, score) for own, original, score in _search(pictures, originals, threshold)}
    # An original finds only its nearest copies, so repeat without those until it finds no more.
    while True:
        rest = np.setdiff1d(np.arange(len(pictures)), list(found))
        if not (matches := _search(originals, pictures[rest], threshold)):
            return list(found.values())
        found |= {int(rest[own]): Match(original, int(rest[own]), score) for original, own, score in matches}


def group_copies(fingerprints: Fingerprints, threshold: float) -> tuple[Indices, Vectors]:
    """For each picture, the first one that it is a copy of (or itself), and the similarity of its best match."""
    count = len(fingerprints)
    links = np.empty((0, 2), np.intp)
    similarity = np.zeros(count, np.float32)
    groups = np.arange(count)
    # A search links a picture only to its nearest copy, so repeat with one picture from each group that grew.
    while len(leaders := np.unique(groups)) > 1:
        matches = _search(fingerprints[leaders], None, threshold)
        if not matches:
            break
        pairs = leaders[np.array([match[:2] for match in matches])]
        np.maximum.at(similarity, pairs, np.array([[match.similarity] for match in matches], np.float32))
        links = np.vstack([links, pairs])
        groups = first_of_group(count, links)
    return groups, similarity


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
    closest = np.argsort(-np.einsum("ij,ij->i", probes[probe], described[second]), kind="stable")
    chosen = closest[np.unique((owners[probe] * len(targets) + second)[closest], return_index=True)[1]]
    matches = []
    for start in range(0, len(chosen), BLOCK):
        block = chosen[start : start + BLOCK]
        first, other = owners[probe[block]], second[block]
        scores = _similarity(wholes[first], targets[other], np.array(VIEWS, np.float32)[probe[block] % len(VIEWS)])
        matches += [Match(int(first[i]), int(other[i]), float(scores[i])) for i in np.flatnonzero(scores >= threshold)]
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
    down, across = cosines @ _sampler(np.full(2, view.zoom, np.float32), np.array([view.down, view.across], np.float32))
    # Photos have most of their energy in the very lowest frequencies, which tell them apart least.
    weights = np.sqrt(np.hypot(*np.meshgrid(frequency, frequency))).reshape(-1, 1)
    return (np.kron(down, across[:, ::-1] if view.mirrored else across) * weights).T


def _similarity(wholes: Fingerprints, crops: Fingerprints, views: Vectors) -> Vectors:
    whole, crop = _standard(np.where(views[:, 3, None, None], wholes[:, :, ::-1], wholes)), _standard(crops)
    count = len(whole)
    blurred_whole, blurred_crop = _BLUR @ whole @ _BLUR.T, _BLUR @ crop @ _BLUR.T
    dy, dx = np.gradient(blurred_crop, _AXIS[1] - _AXIS[0], axis=(1, 2))
    # How the crop changes with: vertical scale and shift, horizontal scale and shift, contrast, brightness.
    slopes = np.stack([dy * _AXIS[:, None], dy, dx * _AXIS, dx, blurred_crop, np.ones_like(crop)], axis=1)
    slopes = slopes[..., 2:-2, 2:-2].reshape(count, 6, -1)
    solver = np.linalg.inv(slopes @ slopes.mT + 1e-2 * np.eye(6, dtype=np.float32)) @ slopes
    frame = views[:, [0, 1, 0, 2]]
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


def _gaussian(sigma: float) -> Vectors:
    weights = np.exp(-0.5 * (np.subtract.outer(np.arange(SIDE), np.arange(SIDE)) / sigma) ** 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


_BLUR = _gaussian(1.5)
