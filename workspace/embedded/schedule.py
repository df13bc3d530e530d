"""Where in a person's queue the hidden checks fall.

Each place is drawn by lot, so one check says nothing of the next. The lots are fixed, so a reload moves no check.
"""

from dataclasses import dataclass

import xxhash

# A twentieth of 200 answers is too few to tell guessing from slips, so someone new gets more, until they are known.
EARLY_SHARE = 0.3
MOST_EARLY_CHECKS = 80
MISLEADING_SHARE = 0.5


@dataclass(frozen=True)
class Schedule:
    share: float
    # No annotator can read it, and each has their own.
    secret: str
    is_known: bool

    def is_due(self, place: int, checks: int) -> bool:
        """Whether the record at this place, counted from the person's first, is a check, after so many earlier ones."""
        is_early = not self.is_known and checks < MOST_EARLY_CHECKS
        return self.lot("due", place) < (max(self.share, EARLY_SHARE) if is_early else self.share)

    def misleads(self, place: int) -> bool:
        return self.lot("misleads", place) < MISLEADING_SHARE

    def lot(self, *about: object) -> float:
        return lot(self.secret, *about)


def lot(secret: str, *about: object) -> float:
    """From 0 up to 1, and the same every time."""
    return xxhash.xxh3_64_intdigest(repr((secret, about)).encode()) / 2**64
