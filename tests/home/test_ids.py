import numpy as np
import pyarrow as pa
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

from workspace.home.ids import NO_ITEM, IdIndex, coded_ids

IDS = st.text("ab\0é", max_size=3)


@pytest.mark.parametrize("hashes", [2**64, 3], ids=["real hashes", "hashes that collide"])
@given(st.lists(st.lists(IDS | st.none(), max_size=8), min_size=1, max_size=3), st.lists(IDS, max_size=8))
def test_packed_ids_behave_as_a_list_and_a_dict(hashes, chunks, asked):
    cells = [cell for chunk in chunks for cell in chunk]
    plain = list(dict.fromkeys(cell for cell in cells if cell is not None))
    with pytest.MonkeyPatch.context() as patch:
        real = xxhash.xxh3_64_intdigest
        patch.setattr(xxhash, "xxh3_64_intdigest", lambda content: real(content) % hashes)
        positions, ids = coded_ids(pa.chunked_array(chunks, pa.string()))
        index = IdIndex(ids)
        assert (list(ids), dict(index)) == (plain, {item_id: place for place, item_id in enumerate(plain)})
        assert index.find(asked).tolist() == [plain.index(key) if key in plain else NO_ITEM for key in asked]
    if plain:
        assert ids.take(positions) == cells
        assert ids.take(ids.alphabetical()) == sorted(plain)
        assert ids[np.int64(len(plain) - 1)] == plain[-1]
