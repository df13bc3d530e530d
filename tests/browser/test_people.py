"""Hidden checks, notes and an exclusion, on the annotator's screen."""

import re

from playwright.sync_api import expect

from tests.browser.support import by_prompt, intercept, push_battles
from tests.embedded.test_hidden_checks import begin
from workspace import api

NOTE = re.compile(r"/note$")
# All that the page is made of, but its words.
STRUCTURE = """() => [...document.querySelectorAll('.record--focus, .record--focus *')]
    .map((part) => `${part.tagName} ${part.getAttribute('class')}`).join()"""


def test_a_check_looks_and_is_answered_like_any_record(opened, site, name):
    right, settled = begin(site, name, 90, 30)
    screen, shown, looks, kinds = opened(name), by_prompt(name), set(), []
    # Until it has shown a real record, a check with the right label, and one with the wrong label.
    while len(set(kinds)) < 3:
        item, chosen = shown[screen.prompt], screen.page.locator(".questions-form input:checked")
        expect(chosen).to_have_count(1)
        is_right = chosen.get_attribute("data-keyboard") == str("ab".index(right[item.id]["preference"]) + 1)
        kinds.append((item.id in settled, is_right))
        sparkles = screen.page.locator(".questions-form .label-text__suggestion-icon").count()
        looks.add((screen.record.locator(".fields__header").inner_text(), screen.page.evaluate(STRUCTURE), sparkles))
        screen.answer()
    assert len(looks) == 1
    screen.press("z")
    assert screen.prompt == item.prompt
    screen.answer()
    checks = sum(is_check for is_check, _ in kinds)
    (person,) = (person for person in api.report(name)["people"] if person["name"] == screen.username)
    assert (person["accuracy"]["of"], person["submitted"]) == (checks, len(kinds) - checks)

    api.exclude_users(screen.username)
    screen.reload()
    expect(screen.message).to_contain_text("Your lead has paused your work")


def test_a_note_takes_any_key_outlasts_a_failure_and_leaves_one_key_answers(opened, site, name):
    push_battles(site, name, 3)
    screen = opened(name)
    page, first, box = screen.page, screen.prompt, screen.page.get_by_role("textbox", name="Note")
    screen.press("n")
    page.keyboard.type("1 <b>z</b> n?x")
    screen.press("Backspace", "ArrowLeft", "ArrowRight")
    intercept(page, NOTE, lambda route: route.abort())
    screen.press("Enter")
    expect(page.locator(".ws-note")).to_contain_text("Not saved")
    page.unroute(NOTE)
    screen.reload()
    page.get_by_role("button", name="Note", exact=True).click()
    expect(box).to_have_value("1 <b>z</b> n?")
    screen.press("Enter")
    expect(screen.notices).to_contain_text("Your note is saved")
    assert (screen.prompt, screen.saved()) == (first, {})
    screen.press("n")
    expect(box).to_have_value("1 <b>z</b> n?")
    screen.press("Escape")
    expect(box).to_have_count(0)

    screen.answer(key="2")
    assert screen.saved() == {first: ("submitted", {"preference": "b"})}
    (note,) = api.table(name).set_index("item_id")["annotator_notes"][by_prompt(name)[first].id]
    assert (note.name, note.text) == (screen.username, "1 <b>z</b> n?")
