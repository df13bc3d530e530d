"""No answer and no typed text is lost."""

import re

import pytest
from playwright.sync_api import expect

from harness.annotator import Annotator
from tests.browser.support import SAVES, eventually, intercept, push_battles, push_visits, saved
from tests.support import exported, items, ratings
from workspace import api
from workspace.tasks.visit_bench import PREDICTION


def texts(screen):
    return {prompt: (status, values.get(PREDICTION)) for prompt, (status, values) in screen.saved().items()}


def test_answers_wait_in_the_browser_and_go_in_order_after_a_reload(opened, site, name):
    push_visits(site, name, 4)
    screen = opened(name)
    screen.context.set_offline(True)
    screen.write("Typed with no connection.")
    prompts = screen.answer(2) + screen.answer(key="Backspace") + screen.answer()
    expect(screen.notices).to_contain_text("4 answers waiting to be saved")
    expect(screen.message).to_contain_text("could not be loaded")

    intercept(screen.page, SAVES, lambda route: route.abort())
    screen.context.set_offline(False)
    screen.reload()
    expect(screen.notices).to_contain_text("4 answers waiting to be saved")
    assert screen.saved() == {}

    screen.page.unroute(SAVES)
    expect(screen.message).to_contain_text("Nothing is left for you")
    expect(screen.notices).to_be_empty()
    assert list(screen.saved()) == prompts
    assert [status for status, _ in texts(screen).values()] == ["submitted", "submitted", "discarded", "submitted"]
    assert texts(screen)[prompts[0]][1] == "Typed with no connection."


def test_a_waiting_answer_never_overwrites_a_later_one_and_its_text_is_shown(opened, site, name):
    push_visits(site, name, 2)
    screen = opened(name)
    screen.page.clock.set_system_time("2040-01-01")  # the browser's clock must not decide which is later
    screen.reload()
    screen.context.set_offline(True)
    screen.write("The earlier <b>text</b>.")
    (prompt,) = screen.answer()
    elsewhere = Annotator(site.url, site.server.dataset_id(name), screen.username, screen.password)
    record = next(record for record in site.records(name) if prompt in record["fields"]["instruction"])
    elsewhere.answer(record, ratings(text="The later text.")).raise_for_status()

    screen.context.set_offline(False)
    for _ in range(2):
        for words in ("Not saved", "later answer stands", prompt, "The earlier <b>text</b>."):
            expect(screen.notices).to_contain_text(words)
        screen.reload()
    assert texts(screen) == {prompt: ("submitted", "The later text.")}
    screen.notices.get_by_role("button", name="Dismiss").click()
    expect(screen.notices).to_be_empty()


def test_an_answer_whose_reply_was_lost_is_saved_once_and_not_refused(opened, site, name):
    push_battles(site, name, 3)
    screen = opened(name)
    intercept(screen.page, SAVES, lambda route: (route.fetch(), route.abort()), times=1)
    (prompt,) = screen.answer(key="5")
    expect(screen.notices).to_be_empty()
    assert screen.saved() == {prompt: ("submitted", {"preference": "unusable"})}


def test_a_refused_answer_stays_on_screen_with_its_text(opened, site, name):
    push_visits(site, name, 2)
    screen = opened(name)
    prompt = screen.prompt
    invalid = '{"status": "submitted", "values": {}}'
    intercept(screen.page, SAVES, lambda route: route.continue_(post_data=invalid), times=1)
    screen.write("Do not lose me.")
    screen.press("Enter")
    expect(screen.notices).to_contain_text(re.compile("Not saved: missing response values.*Do not lose me", re.DOTALL))
    assert (screen.prompt, screen.box.inner_text(), screen.saved()) == (prompt, "Do not lose me.", {})
    screen.press("Enter")
    expect(screen.notices).to_be_empty()
    assert texts(screen) == {prompt: ("submitted", "Do not lose me.")}


def test_a_waiting_answer_is_never_sent_as_someone_else(opened, site, name):
    push_battles(site, name, 12)
    screen = opened(name)
    colleague, password = site.logins(1).popitem()
    token = Annotator(site.url, "", colleague, password).http.headers["Authorization"]
    mine = screen.page.evaluate("$nuxt.$auth.strategy.token.get()")

    def lose_mine(route):
        route.abort() if route.request.headers["authorization"] == mine else route.continue_()

    intercept(screen.page, SAVES, lose_mine)
    (prompt,) = screen.answer()

    # What signing in from another tab does.
    with screen.page.expect_navigation(wait_until="load", url=lambda _: True), screen.page.expect_event("load"):
        screen.page.evaluate("token => { $nuxt.$auth.strategy.token.set(token) }", token)
    screen.loaded()
    theirs = screen.answer()
    assert (screen.saved(), list(saved(name, colleague))) == ({}, theirs)

    screen.page.unroute(SAVES)
    screen.page.evaluate("token => { $nuxt.$auth.strategy.token.set(token) }", mine)
    eventually(screen, lambda: list(screen.saved()) == [prompt])


@pytest.mark.parametrize(("end", "reason"), [(api.disable_users, "was disabled"), (api.reset_users, "was reset")])
def test_an_ended_login_goes_to_sign_in_says_why_and_keeps_the_answer(opened, site, name, end, reason):
    push_battles(site, name, 3)
    screen = opened(name)
    intercept(screen.page, re.compile("/screen$"), lambda route: route.abort())  # or it would notice before the key
    prompt = screen.prompt
    end(screen.username)
    screen.page.keyboard.press("5")
    expect(screen.page.locator(".ws-signed-out")).to_contain_text(reason)
    assert ("sign-in" in screen.page.url, screen.saved()) == (True, {})

    screen.sign_in(screen.username, api.reset_users(screen.username)[screen.username])
    screen.loaded()
    assert screen.saved() == {prompt: ("submitted", {"preference": "unusable"})}


def test_typed_text_survives_a_reload_and_becomes_a_draft_when_left(opened, site, name):
    push_visits(site, name, 3)
    screen = opened(name)
    prompt = screen.prompt
    screen.press("2")
    screen.write("Half a thought")
    screen.reload()
    expect(screen.box).to_have_text("Half a thought")
    expect(screen.page.locator("#human-ratings-gpt4-correct_false")).to_be_checked()

    screen.press("ArrowRight")
    expect(screen.notices).to_contain_text("kept as a draft")
    eventually(screen, screen.saved)
    assert screen.saved() == {prompt: ("draft", ratings(correct=False, text="Half a thought"))}
    screen.press("ArrowLeft")
    expect(screen.box).to_have_text("Half a thought")
    screen.press("Enter", "ArrowRight")
    assert texts(screen) == {prompt: ("submitted", "Half a thought")}


def test_in_the_bulk_view_a_text_goes_to_one_record_once(opened, site, name):
    push_visits(site, name, 4)
    screen = opened(name)
    screen.bulk_view()
    ticks = screen.page.locator(".fields__checkbox")
    prompts = screen.page.locator(".ws-prompt").all_text_contents()
    for question, value in ratings(correct=False, mistake=True).items():
        screen.page.locator(f"label[for={question}_{value}]").click()
    screen.write("Only for the second.")
    ticks.nth(1).click()
    ticks.nth(2).click()
    screen.click("Submit")
    expect(screen.notices).to_contain_text("only one record")
    screen.press("ArrowRight")
    expect(screen.notices).to_contain_text("The box has a text in it")
    assert screen.saved() == {}

    ticks.nth(2).click()
    screen.click("Submit")
    expect(screen.box).to_have_text("")
    ticks.nth(0).click()
    ticks.nth(2).click()
    screen.click("Submit")
    assert [texts(screen)[prompt][1] for prompt in prompts[:3]] == [None, "Only for the second.", None]
    assert [row["gpt4_prediction"] for row in exported(name)[0]].count("Only for the second.") == 1

    screen.press("z")
    assert list(screen.saved()) == [prompts[1]]


def test_the_record_shows_gpt4s_answer_and_search_finds_it(opened, site, name):
    push_visits(site, name, 3)
    screen = opened(name)
    screen.bulk_view()
    screen.search('"prediction 2"')
    expect(screen.page.locator(".record--bulk .ws-answer")).to_have_text([items(name)[2].answers[0]])
    assert list(site.records(name)[0]["fields"]) == ["image", "instruction", "instruction-conditioned-caption"]
