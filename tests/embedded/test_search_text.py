import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workspace.display import html
from workspace.embedded.text import TOKENIZER, parse_query, visible

MARKDOWN = {"type": "text", "use_markdown": True}


def matches(query, text):
    db = sqlite3.connect(":memory:")
    db.execute(f'CREATE VIRTUAL TABLE t USING fts5(c, tokenize = "{TOKENIZER}")')
    db.execute("INSERT INTO t VALUES (?)", [visible(text, MARKDOWN)])
    expression = parse_query(query)
    return (
        bool(expression) and bool(db.execute("SELECT 1 FROM t(?)", [expression.match]).fetchall()) != expression.negated
    )


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("東京", "今日は東京へ", True),
        ("東京", "京都の東", False),
        ("タワー", "東京タワーです", True),
        ("Python", "Pythonで書く", True),
        ("script", html.text("</script>"), True),
        ("wrap", html.text("Hello"), False),
        ("amp", html.text("a & b"), False),
        ("second", html.text("first\nsecond"), True),
        ("turn", html.label("User, turn 1"), False),
        ('"two red sails"', html.compared("It has two red sails.", "It has two tan sails.")[0], True),
        ("answer", html.answer("Hello"), False),
        ("root", html.answer("| **root** | 2 |"), True),
        ("well-known", "well known", True),
        ("NOT", "not so", True),
    ],
)
def test_search_sees_what_the_annotator_sees(query, text, found):
    assert matches(query, text) == found


@given(st.text(st.sampled_from('ab東 "()|+-*~\\:^\0') | st.characters(codec="utf-8"), max_size=30))
def test_no_query_is_a_syntax_error(query):
    assert matches(query, "a b") in (True, False)


@given(st.text())
def test_shown_text_is_one_line_with_nothing_left_to_interpret(text):
    for shown in (html.text(text), html.prompt(text), html.answer(text), *html.compared(text, text + "x")):
        assert not set(shown) & set("\n\r$\u2028")
    assert html.text(text).count("<") == 2
