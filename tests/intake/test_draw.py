from collections import Counter
from math import comb

from hypothesis import given, settings
from hypothesis import strategies as st

from workspace.intake.comparison.draw import Slot, draw


def slots(players, sizes, newcomers=()):
    names = frozenset(f"m{number}" for number in range(players))
    return [
        Slot(f"{category}-{number}", str(category), names, frozenset(newcomers))
        for category, size in enumerate(sizes)
        for number in range(size)
    ]


def spread(counts, players):
    return max(counts[f"m{n}"] for n in range(players)) - min(counts[f"m{n}"] for n in range(players))


def appearances(meetings):
    return Counter(player for meeting in meetings for player in meeting[1:])


@settings(max_examples=40)
@given(st.integers(2, 8), st.lists(st.integers(1, 12), min_size=1, max_size=6), st.integers(1, 5))
def test_each_instruction_gets_its_battles_and_players_get_even_shares(players, sizes, per_item):
    drawn = draw(slots(players, sizes), [], per_item)
    assert len(set(drawn)) == len(drawn)
    assert list(Counter(m.instruction for m in drawn).values()) == [min(per_item, comb(players, 2))] * sum(sizes)
    assert spread(appearances(drawn), players) <= 4
    for category in range(len(sizes)):
        assert spread(appearances(m for m in drawn if m.instruction.startswith(f"{category}-")), players) <= 4
    assert draw(slots(players, sizes), drawn, per_item) == []


@settings(max_examples=20)
@given(st.integers(3, 6), st.integers(1, 3))
def test_a_newcomer_catches_up_and_a_repeated_run_adds_nothing(players, per_item):
    earlier, later = draw(slots(players, [10] * 6), [], per_item), slots(players + 1, [10] * 6, [f"m{players}"])
    added = draw(later, earlier, per_item)
    assert all(f"m{players}" in meeting for meeting in added)
    assert spread(appearances(earlier + added), players + 1) <= players + 1
    assert draw(later, earlier + added, per_item) == []
