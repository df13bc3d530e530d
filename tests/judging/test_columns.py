from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workspace.model import Column


@given(st.lists(st.integers(0, 4), max_size=20), st.lists(st.sampled_from("abc"), min_size=5, max_size=5))
def test_counts_and_groups_go_by_value_in_the_order_of_first_places(codes, values):
    column, cells = Column(np.array(codes, np.int64), values), [values[code] for code in codes]
    assert list(column.counts().items()) == list(Counter(cells).items())
    groups = {value: members.tolist() for value, members in column.groups(10 * np.arange(len(codes))).items()}
    assert list(groups) == list(dict.fromkeys(cells))
    assert groups == {value: [10 * place for place, cell in enumerate(cells) if cell == value] for value in cells}


@given(st.lists(st.tuples(st.integers(0, 3) | st.integers(0, 99_999), st.integers(0, 3) | st.integers(0, 99_999))))
def test_two_columns_beside_each_other_are_their_pairs_however_many_values_they_have(pairs):
    first, second = (Column(np.array([pair[side] for pair in pairs], np.int32), range(100_000)) for side in (0, 1))
    assert first.beside(second).to_list() == pairs
    assert first.beside(Column.filled(len(pairs), "")).to_list() == [(code, "") for code, _ in pairs]
