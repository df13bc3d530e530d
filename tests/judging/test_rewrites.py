import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import answer, exported, items, ratings, reasons, visit_rows, write_csv
from workspace import api
from workspace.judging.rewrites import is_rewrite

TEXT = "There are 2 cats on the mat."


@pytest.mark.parametrize(
    "text",
    ["", TEXT + "1", "1" + TEXT, TEXT + "\n22", TEXT[:-1], TEXT.upper(), "There are 2 ca1ts on the mat.", TEXT + "a"],
)
def test_a_slip_is_no_rewrite(text):
    assert not is_rewrite(TEXT, text)


@pytest.mark.parametrize(
    ("original", "text"),
    [
        *((TEXT, TEXT.replace("2", number)) for number in ("3", "12", "20", "-2", "2.5", "not 2")),
        (TEXT, TEXT.replace("cats", "rats")),
        (TEXT, "3"),
        ("4", "14"),
        ("", "7"),
        ("这是猫。", "这不是猫。"),
    ],
)
def test_a_small_correction_is_one(original, text):
    assert is_rewrite(original, text)


@given(st.text("abc .,", min_size=1).filter(lambda text: "a" in text), st.sampled_from("12345"), st.data())
def test_a_number_key_pressed_anywhere_in_prose_is_no_rewrite(text, key, data):
    text = " ".join(text.split())
    place = data.draw(st.integers(0, len(text)))
    assert not is_rewrite(text, text[:place] + key + text[place:])


def test_a_wrong_prediction_with_a_stray_key_is_rejected():
    api.push("visit-bench", write_csv("rows.csv", visit_rows(1)), vectors=False)
    (item,) = items("visit-bench")
    texts = [item.answers[0], item.answers[0] + "1"]
    answer("visit-bench", [(item.id, n, ratings(False, mistake=True, text=text)) for n, text in enumerate(texts)])
    assert reasons(exported("visit-bench")[1]) == {"rejected": 1}
