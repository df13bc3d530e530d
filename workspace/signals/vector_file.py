"""Vectors in a scratch file, for sets that would not fit in memory."""

from dataclasses import dataclass
from typing import IO

import numpy as np

from workspace.signals.neighbours import Indices, Vectors


@dataclass(frozen=True)
class VectorFile:
    """Some of the float32 lines of a file. It is read and not mapped, which would count as memory."""

    file: IO[bytes]
    width: int
    lines: Indices

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, places: Indices) -> Vectors:
        size, pieces = 4 * self.width, []
        for line in self.lines[places].tolist():
            self.file.seek(line * size)
            pieces.append(self.file.read(size))
        return np.frombuffer(b"".join(pieces), np.float32).reshape(-1, self.width)
