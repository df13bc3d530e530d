"""Whole jobs, from signing in to the export."""

import re

from playwright.sync_api import expect

from harness.browser import open_dataset, signed_in
from tests.browser.support import by_prompt
from tests.support import (
    exported,
    items,
    mix_file,
    other_side,
    reasons,
    run,
)
from workspace import api
from workspace.home import Home


def opened(browser, site, name, login=None):
    page = signed_in(browser, site.url, *(login or ("owner", Home().credentials.password)))
    open_dataset(page, site.url, site.server.dataset_id(name))
    return page


def saving(page):
    return page.expect_response(lambda response: "/responses" in response.url and response.ok)


def total(page):
    return page.get_by_label("Total Records")


def test_a_whole_visit_bench_job(browser, site, name):
    api.push_sample(name=name)
    page = opened(browser, site, name, site.logins(1).popitem())
    instruction = page.locator(".ws-prompt")

    page.get_by_role("button", name="Filters").first.click()
    page.get_by_role("button", name="Metadata").first.click()
    page.get_by_text("Category", exact=True).click()
    page.get_by_text("Counting", exact=True).click()
    page.locator(".fields").click(position={"x": 700, "y": 300})
    expect(total(page)).to_have_text("of 2")

    open_dataset(page, site.url, site.server.dataset_id(name))
    page.locator(".search-area").click()
    page.locator(".search-area input").fill("bakery")
    page.keyboard.press("Enter")
    expect(total(page)).to_have_text("of 1")
    expect(instruction).to_have_text("Can I buy bread here at 4 pm?")

    page.goto(page.url.partition("?")[0])
    page.get_by_role("button", name="Find similar").first.click()
    page.get_by_text("Caption", exact=True).click()
    with page.expect_response(lambda response: "records/search" in response.url):
        page.get_by_role("button", name="Find", exact=True).last.click()
    expect(page.locator(".record--focus")).to_contain_text("How many panes")

    open_dataset(page, site.url, site.server.dataset_id(name))
    prompts = [item.prompt for item in items(name)]

    def act(number, button):
        with saving(page):
            page.get_by_role("button", name=button).click()
        if button == "Save as draft":
            page.get_by_label(re.compile("^Next")).click()
        expect(instruction).to_have_text(prompts[number + 1])

    act(0, "Submit")
    page.locator("[contenteditable]").fill("Two panes, <b>one</b> for each window.")
    act(1, "Submit")
    page.locator("label[for=human-ratings-gpt4-correct_false]").click()
    act(2, "Submit")
    page.locator("label[for=human-ratings-gpt4-correct_true]").click()
    act(3, "Save as draft")
    act(4, "Discard")

    rows, _ = exported(name, subset="all")
    assert [row["review"] for row in rows[:5]] == ["confirmed", "corrected", "rejected", "unreviewed", "rejected"]
    assert [row["gpt4_prediction"] for row in rows[:2]] == [
        items(name)[0].answers[0],
        "Two panes, <b>one</b> for each window.",
    ]
    assert [(row["row"], row["reason"]) for row in exported(name)[1]] == [
        (2, "rejected"),
        (3, "source-rating"),
        (4, "rejected"),
    ]


def test_two_annotators_a_dispute_its_review_and_the_export(browser, site, name):
    site.push("vision-mix", mix_file(2), name=name, overlap=2)
    logins = site.logins(2)
    agreed, disputed = None, None
    for login, overrules in zip(logins.items(), (False, True), strict=True):
        page = opened(browser, site, name, login)
        for turn in range(2):
            expect(page.get_by_label("Current Record")).to_have_text(str(turn + 1))
            item = by_prompt(name)[page.locator(".ws-prompt").text_content()]
            agreed, disputed = (item, disputed) if turn == 0 else (agreed, item)
            expect(page.locator("input:focus")).to_have_count(1)
            with saving(page):  # one key either way
                page.keyboard.press(str("ab".index(other_side(item)) + 1) if overrules and turn == 1 else "Enter")
    assert reasons(exported(name)[1]) == {"disputed": 1}

    assert "1 disputed item" in run("review", name)
    assert f"{name}-review" not in site.annotators(name)[0].http.get("/me/datasets").text
    lead = opened(browser, site, f"{name}-review")
    for words in (*logins, "A is better", "B is better"):
        expect(lead.locator(".markdown-render").first).to_contain_text(words)
    lead.locator(f"label[for=preference_{other_side(disputed)}]").click()
    with saving(lead):
        lead.get_by_role("button", name="Submit").first.click()
    assert {row["item_id"]: row["review"] for row in exported(name)[0]} == {
        agreed.id: "confirmed",
        disputed.id: "corrected",
    }


def test_the_settings_page_saves(browser, site, name):
    api.push_sample(name=name, vectors=False)
    page, identity = opened(browser, site, name), site.server.dataset_id(name)
    page.goto(f"{site.url}/dataset/{identity}/settings")
    page.get_by_role("button", name="Questions").click()
    page.locator("form input[type=type], form input[id^=title]").first.fill("Is it right?")
    with page.expect_response(lambda response: response.request.method == "PATCH" and response.ok):
        page.get_by_role("button", name="Update").first.click()
    assert site.http.get(f"/datasets/{identity}/questions").json()["items"][0]["title"] == "Is it right?"
