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
