"""Argilla's own UI, in real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness.browser import open_dataset, signed_in
from harness.inputs import encoded, mix_row, scene, write_mix
from tests.support import (
    arena_row,
    exported,
    items,
    mix_file,
    other_side,
    reasons,
    run,
    visit_rows,
    write_csv,
    write_jsonl,
)
from workspace import api
from workspace.home import Home

expect.set_options(timeout=20_000)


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
    instruction = page.locator(".markdown-render").nth(1)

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


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_image_instruction_and_questions_fit_the_screen(browser, site, name, scheme):
    rows = [visit_rows(1)[0] | {"gpt4_prediction": "A long answer. " * 200, "instruction": "A long instruction. " * 12}]
    Path("0.jpg").write_bytes(encoded(scene(500_000).resize((900, 2000))))
    site.push("visit-bench", write_csv("rows.csv", rows), name=name)
    page = opened(browser, site, name)
    page.emulate_media(color_scheme=scheme)
    page.reload()
    image = page.locator(".markdown-render img")
    for part in (
        image,
        page.locator(".markdown-render").nth(1),
        page.locator("label[for=human-ratings-problem-in-gpt4_true]"),
        page.get_by_text("rewrite it to correct it"),
        page.get_by_role("button", name="Submit").first,
    ):
        expect(part).to_be_in_viewport(ratio=0.99)
    with page.expect_popup() as popup:
        image.click()
    assert popup.value.locator("img").evaluate("image => image.decode().then(() => image.naturalHeight)") == 2000


HOSTILE = (
    "<image> a<b and c>d 2*3*4 $x^2$ $' </script><script>window.ran=1</script><img src=x onerror='window.ran=1'>\r\n"
    "<style>body{display:none}</style> ![p](http://127.0.0.1:1/p.png) &amp; "
    "\\n  \n\n# no heading\n\t- 熱力学 \n```\n<b>code</b>\n```\n"
)


def test_data_shows_exactly_as_written_and_nothing_runs_or_leaves(browser, site, name):
    long = HOSTILE * (100_000 // len(HOSTILE) + 1)
    site.push(
        "vision-mix",
        write_mix(Path("a.parquet"), [mix_row(encoded(scene(0)), HOSTILE, HOSTILE + "x", HOSTILE + "y")]),
        name=name,
    )
    site.push("arena", write_jsonl("a.jsonl", [arena_row(HOSTILE, long, "Short.")]), name=f"{name}-arena")
    page = opened(browser, site, name)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    for dataset, texts in (
        (name, {HOSTILE, HOSTILE + "x", HOSTILE + "y"}),
        (f"{name}-arena", {HOSTILE, long, "Short."}),
    ):
        open_dataset(page, site.url, site.server.dataset_id(dataset))
        assert set(page.locator('.markdown-render [style="white-space:pre-wrap"]').all_text_contents()) == {
            text.replace("\r\n", "\n") for text in texts
        }
        assert page.evaluate("window.ran") is None
    assert [url for url in requests if not url.startswith((site.url, "data:"))] == []
    assert errors == []


def test_two_annotators_a_dispute_its_review_and_the_export(browser, site, name):
    site.push("vision-mix", mix_file(2), name=name, overlap=2)
    logins = site.logins(2)
    agreed, disputed = None, None
    for login, overrules in zip(logins.items(), (False, True), strict=True):
        page = opened(browser, site, name, login)
        for turn in range(2):
            expect(page.get_by_label("Current Record")).to_have_text(str(turn + 1))
            item = next(
                item for item in items(name) if item.prompt in page.locator(".markdown-render").first.text_content()
            )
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
