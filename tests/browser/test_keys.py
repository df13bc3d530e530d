"""Keys do what they seem to."""

import re

import argilla as rg
from playwright.sync_api import expect

from tests.browser.support import SHORT, by_prompt, push_battles, push_visits
from tests.support import ROOT, arena_row, mix_file, other_side, ratings, write_jsonl
from workspace.tasks.visit_bench import PREDICTION


def number(side):
    return str("ab".index(side) + 1)


def test_a_number_chooses_its_label_wherever_the_focus_is(opened, site, name):
    site.push("vision-mix", mix_file(5), name=name)
    screen, wanted = opened(name), {}
    for clicked, overrules in (("img", True), (".ws-answer", True), (None, False)):
        item = by_prompt(name)[screen.prompt]
        side = wanted[screen.prompt] = other_side(item) if overrules else item.labels["preference"]
        if clicked:
            screen.record.locator(clicked).first.click()
        screen.press("Space")
        screen.answer(key=number(side))
    assert screen.saved() == {prompt: ("submitted", {"preference": side}) for prompt, side in wanted.items()}


def test_an_enter_out_of_habit_and_a_key_held_down_answer_nothing_unseen(opened, site, name):
    push_battles(site, name, 6)
    screen = opened(name)
    screen.page.clock.set_fixed_time("2030-01-01")
    first = screen.prompt
    screen.press("3", "Enter")
    second = screen.prompt
    for _ in range(3):
        screen.page.keyboard.down("Backspace")
        screen.settle()
    assert {prompt: status for prompt, (status, _) in screen.saved().items()} == {
        first: "submitted",
        second: "discarded",
    }


def test_numbers_answer_several_questions_in_turn_and_typing_goes_into_the_outlined_box(opened, site, name):
    push_visits(site, name, 2)
    screen = opened(name)
    prompt, original = screen.prompt, screen.box.inner_text()
    screen.record.locator(".ws-prompt").click()
    for key, following in (("1", "problem-in-caption"), ("2", "problem-in-gpt4")):
        screen.press(key)
        expect(screen.page.locator(f"input[id*={following}]:focus")).to_have_count(1)
    screen.press("1")
    expect(screen.page.locator(".container:focus")).to_have_count(1)
    screen.press("Backspace", "Escape")
    screen.page.keyboard.type(", lazily")
    screen.press("Control+s")
    assert screen.saved() == {prompt: ("draft", ratings(mistake=True, text=original[:-1] + ", lazily"))}


def test_backspace_after_a_search_edits_the_search(opened, site, name):
    push_battles(site, name, 4)
    screen = opened(name)
    screen.search("odd")
    screen.press("Backspace", "Backspace")
    expect(screen.page.locator(".search-area input")).to_have_value("o")
    assert screen.saved() == {}


def test_enter_on_a_focused_button_presses_that_button(opened, site, name):
    push_battles(site, name, 4)
    screen, prompts = opened(name), []
    for button in ("Discard", re.compile("^Next"), "Save as draft"):
        prompts.append(screen.prompt)
        screen.page.get_by_role("button", name=button).focus()
        screen.press("Enter")
    statuses = {prompt: status for prompt, (status, _) in screen.saved().items()}
    assert (statuses, screen.prompt) == ({prompts[0]: "discarded", prompts[2]: "draft"}, prompts[2])


def test_keys_scroll_a_long_prompt_and_then_the_record(opened, site, name):
    lines = "".join(f"Line {n} is unlike the {n * 7919} others.\n" for n in range(120))
    site.push("arena", write_jsonl("a.jsonl", [arena_row(lines[:600], lines, "Short.")]), name=name)
    screen = opened(name, viewport=SHORT)
    prompt, record = screen.record.locator(".ws-prompt"), screen.page.locator(".record__content")
    left = "box => Math.floor(box.scrollHeight - box.clientHeight - box.scrollTop)"
    screen.press("PageDown")
    assert (prompt.evaluate("box => box.scrollTop > 0"), record.evaluate("box => box.scrollTop")) == (True, 0)
    screen.press("Space", "PageDown")
    assert record.evaluate("box => box.scrollTop > 0")
    screen.press("End")
    assert record.evaluate(left) <= 0
    screen.press("Home")
    assert record.evaluate("box => box.scrollTop") == prompt.evaluate("box => box.scrollTop") == 0


def test_z_takes_back_the_last_answer(opened, site, name):
    push_visits(site, name, 2)
    screen = opened(name)
    screen.write("First try.")
    (first,) = screen.answer()
    screen.press("z")
    assert (screen.prompt, screen.box.inner_text(), screen.saved()) == (first, "First try.", {})
    expect(screen.page.locator(".my-progress__status").first).to_contain_text("0")

    last = screen.answer(2)[-1]
    expect(screen.message).to_be_visible()
    screen.press("z")
    assert (screen.prompt, list(screen.saved())) == (last, [first])
    screen.answer()

    screen.switch_to("submitted")
    screen.write("Second try.")
    screen.answer()
    screen.press("Control+z")
    assert screen.saved()[first][1][PREDICTION] == "First try."


def test_z_takes_back_an_answer_to_every_result_of_a_search(opened, site, name):
    push_battles(site, name, 24)
    screen = opened(name, path="annotation-mode?page=1~10&search=odd~all")
    screen.page.locator(".wrapper__records__header__checkbox").click()
    screen.page.locator(".bulk-by-criteria__button").click()
    screen.page.locator("label[for=preference_tie]").click()
    screen.click("Submit")
    assert len(screen.saved()) == 12
    screen.press("z")
    expect(screen.page.locator(".record--bulk")).to_have_count(10)
    assert screen.saved() == {}


def test_a_rating_takes_its_number_too(opened, site, name):
    client = rg.Argilla(api_url=site.url, api_key=site.server.api_key)
    settings = rg.Settings(fields=[rg.TextField("text")], questions=[rg.RatingQuestion("stars", [1, 2, 3])])
    dataset = rg.Dataset(name, workspace="default", settings=settings, client=client).create()
    dataset.records.log([rg.Record(fields={"text": "Fine"}, suggestions=[rg.Suggestion("stars", 2)])])
    screen = opened(name)
    screen.record.get_by_text("Fine").click()
    screen.press("2")
    assert [response["values"] for response in site.records(name)[0]["responses"]] == [{"stars": {"value": 2}}]


def test_a_question_mark_lists_the_keys_as_the_manual_does(opened, site, name):
    push_battles(site, name, 2)
    screen = opened(name)
    screen.press("?")
    rows = screen.page.get_by_role("dialog", name="Keys").locator("tr")
    listed = [f"| {' | '.join(row.locator('th, td').all_text_contents())} |" for row in rows.all()]
    assert len(listed) > 8
    assert "\n".join(listed) in (ROOT / "docs" / "annotators.md").read_text()
    screen.press("Backspace", "3", "Escape")
    expect(rows).to_have_count(0)
    assert screen.saved() == {}
