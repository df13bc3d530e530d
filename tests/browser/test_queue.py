"""The queue on screen is the true one."""

import re
from collections import Counter

from playwright.sync_api import expect

from tests.browser.support import by_prompt, eventually, let_pass, push_battles, push_visits, sql
from tests.support import items, mix_file, run
from workspace import api
from workspace.embedded.routing import HOLD_SECONDS, LAST_CALL_SECONDS

A = {"preference": "a"}


def position(screen):
    return " ".join(screen.page.get_by_label(label).inner_text() for label in ("Current Record", "Total Records"))


def answers_for_each_record(name):
    query = """
        SELECT count(responses.id) FROM records JOIN datasets ON datasets.id = dataset_id
        LEFT JOIN responses ON record_id = records.id WHERE name = ? GROUP BY records.id
    """
    return Counter(count for (count,) in sql(query, name))


def has_checked_in(screen):
    query = "SELECT 1 FROM ws_screens JOIN users ON user_id = id WHERE username = ?"
    return sql(query, screen.username)


def work_through(person):
    while record := person.next():
        person.answer(record, A).raise_for_status()


def test_a_reload_starts_at_what_is_left_and_so_does_every_other_view(opened, site, name):
    push_battles(site, name, 30)
    screen = opened(name)
    answered = screen.answer(19)
    waiting = screen.prompt
    screen.reload()
    assert (screen.prompt, position(screen)) == (waiting, "1 of 11")

    screen.switch_to("submitted")
    screen.press(*["ArrowRight"] * 4)
    screen.reload()
    assert (screen.prompt, position(screen)) == (answered[4], "5 of 19")
    screen.search("even")
    even = [prompt for prompt in answered if "even" in prompt]
    assert (screen.prompt, position(screen)) == (even[0], f"1 of {len(even)}")
    screen.switch_to("pending")
    assert len(screen.finish()) == 15 - len(even)
    expect(screen.message).to_contain_text("matches this search")


def test_the_browsers_back_button_leaves_the_dataset(opened, site, name):
    push_battles(site, name, 8)
    screen = opened(name)
    screen.answer(2)
    screen.search("odd")
    screen.answer()
    expect(screen.page).to_have_url(re.compile("page=2.*search=odd"))
    screen.page.go_back()
    expect(screen.page).to_have_url("about:blank")


def test_a_reload_skips_no_audit_record(opened, site, name):
    site.push("vision-mix", mix_file(20), name=name)
    api.audit(name, 3)
    screen = opened(name)
    screen.answer(3, key="3")
    screen.reload()
    for _ in range(3):
        expect(screen.page.locator(".questions input:checked")).to_have_count(0)
        screen.answer(key="3")


def test_find_similar_starts_at_the_nearest_record_however_far_one_has_come(opened, site, name):
    push_visits(site, name, 24, vectors=True)
    screen = opened(name)
    screen.press(*["ArrowRight"] * 12)
    reference = screen.prompt
    screen.page.get_by_role("button", name="Find similar").first.click()
    screen.page.get_by_text("Caption", exact=True).click()
    screen.page.get_by_role("button", name="Find", exact=True).last.click()
    expect(screen.page.locator(".similarity-reference__preview__text").first).to_have_text(f"Instruction: {reference}")
    screen.settle()
    assert (position(screen), screen.prompt in (None, reference)) == ("1 of 23", False)


def test_skipped_records_come_back_and_a_discard_counts_as_done(opened, site, name):
    push_battles(site, name, 4)
    screen = opened(name)
    skipped = screen.prompt
    screen.press("ArrowRight")
    screen.answer(key="Backspace")
    screen.answer(2)
    assert screen.prompt == skipped
    expect(screen.notices).to_contain_text("Back to what you skipped")
    screen.answer()
    expect(screen.message).to_contain_text("Nothing is left for you to answer")
    expect(screen.page.locator("#team-progress-percent").first).to_have_text("100.00%")

    before = screen.saved()
    screen.press("Backspace", "4", "Enter")  # there is no record for these
    assert screen.saved() == before


def test_an_empty_queue_says_why_and_fills_again(opened, site, name):
    push_battles(site, name, 3)
    (colleague,) = site.annotators(name)
    colleague.page()
    screen = opened(name)
    expect(screen.message).to_contain_text("Other people have what is left: 3 records")
    let_pass(LAST_CALL_SECONDS + 1, colleague.http.get("/me").json()["username"])
    screen.answer()
    screen.click("Save as draft")
    screen.press("ArrowRight")
    screen.answer()
    expect(screen.message).to_contain_text("You have 1 draft to finish")


def test_the_bulk_view_reaches_a_last_page_of_one_record(opened, site, name):
    push_battles(site, name, 11)
    screen = opened(name)
    screen.bulk_view()
    first = screen.page.locator(".ws-prompt").all_text_contents()
    screen.press("ArrowRight")
    assert {*first, *screen.page.locator(".ws-prompt").all_text_contents()} == {item.prompt for item in items(name)}


def test_an_assignment_takes_effect_on_open_pages(opened, site, name):
    site.push("vision-mix", mix_file(24), name=name)
    holder, assignee = opened(name), opened(name)
    origin_of = {record["external_id"]: record["metadata"]["origin"] for record in site.records(name)}
    origins = {prompt: origin_of[item.id] for prompt, item in by_prompt(name).items()}
    reading, origin = holder.prompt, origins[holder.prompt]
    eventually(holder, lambda: has_checked_in(holder) and has_checked_in(assignee))
    run("assign", name, assignee.username, "--where", f"origin={origin}")

    slice_ = {prompt for prompt in origins if origins[prompt] == origin} - {reading, *assignee.answer()}
    assert set(assignee.answer(len(slice_) // 2)) <= slice_
    assert set(holder.finish()) & (slice_ | {reading}) == {reading}
    assignee.finish()
    assert answers_for_each_record(name) == {1: 24}


def test_a_slow_reader_keeps_the_record_on_screen_and_learns_that_the_rest_have_gone(opened, site, name):
    push_battles(site, name, 12)
    reader = opened(name)
    eventually(reader, lambda: has_checked_in(reader))
    let_pass(150, reader.username)
    work_through(site.annotators(name)[0])
    assert len(reader.finish()) == 1
    assert answers_for_each_record(name) == {1: 12}


def test_a_page_that_was_away_gives_up_a_record_that_someone_has_answered(opened, site, name):
    push_battles(site, name, 3)
    screen = opened(name)
    screen.context.set_offline(True)
    eventually(screen, lambda: sql("UPDATE ws_visits SET seen = seen - ? RETURNING 1", HOLD_SECONDS))
    sql("UPDATE ws_screens SET seen = seen - ?", HOLD_SECONDS)
    work_through(site.annotators(name)[0])
    screen.context.set_offline(False)
    expect(screen.message).to_contain_text("Nothing is left for you")
    assert answers_for_each_record(name) == {1: 3}
