"""Which battles between models to serve first."""

from workspace.judging.fates import Fates


def battle_ranks(fates: Fates) -> dict[str, float]:
    """Ranks between -1 and 0, lowest first, that take the place of the ranks by risk."""
    return {}
