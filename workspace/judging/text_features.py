"""Texts as rows of a sparse matrix: their words, pairs of words and style, hashed.

It works on the bytes of many texts at once, several times faster than scikit-learn's HashingVectorizer.
"""

from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy import sparse

HASHED = 1 << 18
# Counted in each text: line ends, digits, markup, and each kind of punctuation.
MARKS = (b"\n", b"0123456789", b"`*#", b",", b".", b":", b"?", b"!")
ENDINGS = tuple('.!?"`)。！？')
STYLES = len(MARKS) + 4
WIDTH = HASHED + STYLES
# Beside the words, whose vector has length 1.
STYLE_WEIGHT, IDENTITY_WEIGHT = 0.1, 0.5

_BYTES = np.arange(256)
_IS_LETTER = np.array([byte >= 0x80 or chr(byte).isalnum() for byte in range(256)])
_IS_SPACE = np.arange(256) <= ord(" ")
# Chinese and Japanese have no spaces, so each character of three bytes or more starts a word.
_STARTS_A_WORD = (_BYTES >= 0xE0) | ~_IS_LETTER
_MARK = np.array([next((n for n, mark in enumerate(MARKS) if byte in mark), len(MARKS)) for byte in range(256)])
_BYTE_PAIRS = np.random.RandomState(0).randint(0, 1 << 32, 1 << 16, np.uint32)
_ODD = np.uint32(0x9E3779B1)


def identities(texts: Sequence[str]) -> NDArray[np.uint64]:
    return np.array([xxhash.xxh3_64_intdigest(text.encode(errors="replace")) for text in texts], np.uint64)


def words(texts: Sequence[str]) -> tuple[sparse.csr_array, NDArray[np.intp]]:
    """Which words and pairs of words each text has, as a vector of length 1, and its counts of each of MARKS."""
    encoded = [text.lower().encode(errors="replace") for text in texts]
    data = np.frombuffer(b" " + b" ".join(encoded) + b" ", np.uint8)
    ends = np.cumsum([len(text) + 1 for text in encoded])
    starts, hashes = _tokens(data)
    first_bytes, lines = data[starts], np.searchsorted(ends, starts)
    kinds = len(MARKS) + 1
    marks = np.bincount(lines * kinds + _MARK[first_bytes], minlength=len(texts) * kinds).reshape(-1, kinds)

    is_word = ~_IS_SPACE[first_bytes]
    lines, hashes = lines[is_word], hashes[is_word]
    follows = lines[1:] == lines[:-1]
    pairs = (hashes[:-1] * _ODD + hashes[1:])[follows]
    cells = np.sort(np.concatenate([lines * HASHED + _slot(hashes), lines[1:][follows] * HASHED + _slot(pairs)]))
    cells = cells[np.diff(cells, prepend=-1) > 0]
    counts = np.bincount(cells // HASHED, minlength=len(texts))
    values = np.repeat((np.maximum(counts, 1) ** -0.5).astype(np.float32), counts)
    bounds = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
    return sparse.csr_array((values, (cells % HASHED).astype(np.int32), bounds), (len(texts), WIDTH)), marks[:, :-1]


def traits(texts: Sequence[str], found: sparse.csr_array, marks: NDArray[np.intp]) -> sparse.csr_array:
    """Each text's style, and a column of its own, so that an answer which recurs is known again."""
    lengths, distinct = np.array([len(text) for text in texts]), np.diff(found.indptr)
    is_finished = [text.rstrip().endswith(ENDINGS) for text in texts]
    variety = 10 * distinct / (lengths + 20)  # low in a text that repeats itself
    style = np.column_stack([np.log1p(marks), np.log(lengths + 20), np.log1p(distinct), variety, is_finished])
    values = np.column_stack([np.full(len(texts), IDENTITY_WEIGHT), STYLE_WEIGHT * style]).astype(np.float32)
    columns = np.tile(np.arange(HASHED - 1, WIDTH, dtype=np.int32), (len(texts), 1))
    columns[:, 0] = identities(texts) % np.uint64(HASHED)
    bounds = np.arange(len(texts) + 1, dtype=np.int32) * (STYLES + 1)
    return sparse.csr_array((values.ravel(), columns.ravel(), bounds), (len(texts), WIDTH))


def _tokens(data: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Where each word, mark or space starts, and its hash: a sum over its pairs of neighbouring bytes."""
    is_start = _STARTS_A_WORD[data]
    is_start[1:] |= ~_IS_LETTER[data[:-1]]
    before = np.roll(data, 1).astype(np.uint16)
    before[is_start] = 0
    starts = np.flatnonzero(is_start)
    return starts, np.add.reduceat(_BYTE_PAIRS[before << 8 | data], starts, dtype=np.uint32)


def _slot(hashes: NDArray[np.uint32]) -> NDArray[np.int64]:
    return (hashes % HASHED).astype(np.int64)
