"""The lead's page in a real browser, and the export that follows each thing done there."""

import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness.inputs import encoded, mix_row, scene, write_mix
from tests.browser.support import intercept, push_battles, sql
from tests.support import exported, items, pair_row, reasons, run, table, write_jsonl
from workspace import api
from workspace.home import Home

HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>\'"{{ 7*7 }}'


@pytest.fixture
def lead(opened, owner):
    """Opens the lead's page as the owner would, from the header of a dataset."""

    def open_page(name, view=""):
        page = opened(name, owner).page
        page.on("pageerror", lambda error: pytest.fail(error.stack) if "/lead/" in error.stack else None)
        page.get_by_role("link", name="Lead's page").click()
        expect(page.locator("#dataset")).to_have_value(name)
        if view:
            page.get_by_role("link", name=view, exact=True).click()
            expect(page.locator("#tabs [aria-current]")).to_have_text(view)
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        return page

    return open_page


def press(within, words, then):
    within.get_by_role("button", name=words, exact=True).click()
    page = getattr(within, "page", within)
    expect(page.locator("#message")).to_contain_text(then)
    expect(page.locator("body.acting")).to_have_count(0)


def test_a_row_is_rescued_beside_its_match_a_filter_is_dropped_and_both_are_undone(lead, site, name):
    photo = scene(770_001)
    rows = [mix_row(encoded(image), "What is here?", "A garden.", "A ship.") for image in (photo, photo.reduce(2))]
    rows += [mix_row(encoded(scene(770_002 + n)), f"Is zebra {n} here?", f"No, {n}.", "Yes.") for n in range(2)]
    site.push("vision-mix", write_mix(Path("a.parquet"), rows), name=name)
    page = lead(name)
    page.get_by_role("link", name="near-duplicate").click()
    copy = page.locator("main article")
    expect(copy.locator(".match")).to_contain_text("Its match, which is kept")
    page.wait_for_function("() => [...document.images].filter((image) => image.naturalWidth).length === 2")

    copy.locator("a.plain").click()
    dialog = page.locator("#row")
    expect(dialog).to_contain_text("the source")
    dialog.get_by_label("Note").fill("another crop")
    press(dialog, "Keep", "Kept 1 item. Before: 1 near-duplicate.")
    expect(dialog).to_contain_text("keep: another crop")
    assert exported(name)[1] == []
    page.keyboard.press("Escape")

    page.get_by_label("Dropped as").select_option("")
    expect(page.locator(".count")).to_have_text("4 rows")
    page.get_by_label("Text").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator(".count")).to_have_text("2 rows")
    page.locator(".whole-filter").get_by_role("button", name="Drop").click()
    page.locator("#question").get_by_label("Note").fill("off topic")
    press(page.locator("#question"), "Yes", "Dropped 2 items")
    assert [row["detail"] for row in exported(name)[1]] == ["the lead dropped it: off topic"] * 2
    press(page.locator("#message"), "Undo", "Undone: dropped 2 items")

    press(page.locator("main article").first, "Send to review", "Sent 1 item to review")
    assert len(site.records(f"{name}-review")) == 1
    page.reload()
    expect(page.get_by_label("Text")).to_have_value("zebra")
    page.get_by_text("Overrides so far").click()
    press(page.locator(".history tr", has_text="another crop"), "Undo", "Undone: kept 1 item")
    assert reasons(exported(name)[1]) == {"near-duplicate": 1}


def test_the_overview_draws_an_audit_and_follows_the_answers_as_they_come(lead, site, name):
    push_battles(site, name, 60)
    page = lead(name)
    expect(page.locator(".cards")).to_contain_text("No audit has been drawn")
    press(page, "Draw it", "Drew 30 items")
    (person,) = site.annotators(name)
    labels = {item.id: item.labels for item in items(name)}
    for _ in range(30):
        record = person.next()
        person.answer(record, labels[record["external_id"]]).raise_for_status()
    expect(page.locator(".progress > b")).to_have_text("30")
    expect(page.locator(".cards")).to_contain_text("0.0%of unread kept rows are wrong")
    page.context.set_offline(True)
    expect(page.locator("#trouble")).to_contain_text("The server does not answer")
    page.context.set_offline(False)
    expect(page.locator("#trouble")).to_be_hidden()


def test_on_the_demo_a_spammer_is_excluded_a_topic_opens_and_the_cut_exports_what_it_shows(lead, site):
    api.demo()
    page = lead("demo", "People")
    assert "simulated-always-a" in "".join(api.export("demo", "before").warnings)
    reviewed = len(exported("demo", subset="reviewed")[0])
    press(page.locator("tr", has_text="simulated-always-a").first, "Exclude", "no longer count")
    assert reviewed - 40 <= len(exported("demo", subset="reviewed")[0]) < reviewed - 30

    page.get_by_role("link", name="Topics").click()
    topic = page.locator("main td a").first
    words = topic.inner_text()
    topic.click()
    expect(page.locator(".count")).to_have_text(f"{(api.table('demo')['topic'] == words).sum()} rows")

    page.get_by_role("link", name="Choose the cut").click()
    page.get_by_label("Share of rows to keep").fill("0.8")
    expect(page.locator(".how code")).to_contain_text("--keep 0.8")
    page.get_by_label("Hold each origin").check()
    expect(page.locator(".how code")).to_contain_text("--balance origin")
    rows, rate = page.locator(".card > b").all_inner_texts()
    assert f"Of the unread rows, {rate} are wrong" in run(*shlex.split(page.locator(".how code").inner_text())[1:])
    assert len(table("best")) == int(rows)

    page.set_viewport_size({"width": 390, "height": 800})
    for view in ("Overview", "Choose the cut", "Rows", "Topics", "People"):
        page.locator("#tabs").get_by_role("link", name=view).click()
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    press(page.locator("tr", has_text="simulated-always-a").first, "Include", "count again")
    assert len(exported("demo", subset="reviewed")[0]) == reviewed

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Open the review").click()
    page.wait_for_url("**/annotation-mode*")
    expect(page.locator(".record--focus")).to_contain_text("simulated-")


def test_hostile_text_in_a_row_a_note_or_a_username_stays_text(lead, site, name):
    rows = [pair_row(HOSTILE, HOSTILE + "a", HOSTILE + "b", origin=HOSTILE), pair_row("Plain?", origin="x")]
    site.push("pairs", write_jsonl("a.jsonl", [row | {HOSTILE: HOSTILE} for row in rows]), name=name)
    (person,) = site.annotators(name)
    for record in person.page():
        person.http.put(f"/me/records/{record['id']}/note", json={"text": HOSTILE}).raise_for_status()
        person.answer(record, {"preference": "a"}).raise_for_status()
    # Argilla's own API takes any username.
    sql("UPDATE users SET username = ? WHERE username = ?", HOSTILE + name, person.http.get("/me").json()["username"])
    api.override(name, items(name)[0].id, decision="keep", note=HOSTILE)
    page = lead(name)
    for view in ("Overview", "Choose the cut", "People", "Rows"):
        page.locator("#tabs").get_by_role("link", name=view).click()
        expect(page.locator("main[aria-busy=false]")).to_contain_text(HOSTILE)
        assert page.locator("main :is(img, script)").count() == 0
        if view == "People":
            press(page, "Exclude", f"The answers of {HOSTILE}{name} no longer count")
            press(page.locator("#message"), "Undo", "count again")
    waiting = []  # what is typed while a view loads must stay
    intercept(page, "**/rows?*", lambda route: waiting.append(route), times=1)
    page.get_by_label("Fate").select_option("noted")
    page.get_by_label("Where").fill(HOSTILE)
    while not waiting:
        page.wait_for_timeout(20)
    waiting[0].continue_()
    expect(page.locator(".whole-filter")).to_be_visible()
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("alert").last).to_contain_text("No item")
    page.go_back()
    page.locator("main article", has_text="onerror").locator("a.plain").click()
    expect(page.locator("#row tr", has_text=HOSTILE + name).last).to_contain_text(HOSTILE + name + HOSTILE)
    assert page.locator("body :is(img, script)").count() == 0
    assert page.evaluate("window.hacked") is None


def test_an_annotator_has_no_link_and_no_page_and_a_lead_comes_back_after_signing_in(opened, site, name):
    push_battles(site, name, 1)
    screen = opened(name)
    expect(screen.page.locator(".user")).to_be_visible()
    expect(screen.page.get_by_role("link", name="Lead's page")).to_have_count(0)
    address = f"{site.url}/lead?dataset={name}&view=rows"
    screen.page.goto(address)
    expect(screen.page.locator("body")).to_have_text(
        "Annotate in Argilla This page is for owners, and for the admins of a workspace.", use_inner_text=True
    )
    screen.page.evaluate("localStorage.clear()")
    screen.page.goto(address)
    screen.page.wait_for_url("**/sign-in*")
    screen.sign_in("owner", Home().credentials.password)
    expect(screen.page.locator("main article")).to_contain_text("Battle 0")
