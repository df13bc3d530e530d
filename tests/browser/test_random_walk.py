"""Whatever a person does and whatever fails, the database ends up holding what the screen said was saved."""

import os
import random
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from harness import servers
from tests.browser.support import SAVES, by_prompt, push_visits
from tests.support import Site
from workspace.tasks.visit_bench import PREDICTION

RECORDS = 45
STEPS = 170
# More, for a longer hunt: WALK_SEEDS="1 2 3"
SEEDS = [int(seed) for seed in os.environ.get("WALK_SEEDS", "0").split()]

READ_FORM = f"""form => {{
    const labels = [...form.querySelectorAll('input:checked')].map(input => input.id.split('_'))
    const text = form.querySelector('[contenteditable]').innerText.trimEnd()
    return Object.fromEntries(text ? [...labels, ['{PREDICTION}', text]] : labels)
}}"""
COLLECT_NOTICES = """new MutationObserver(changes => changes.flatMap(change => [...change.addedNodes])
    .filter(node => node.matches?.('.ws-notice-brief, .ws-notice-refused'))
    .forEach(node => sessionStorage.said = (sessionStorage.said ?? '') + node.textContent)
).observe(document, {childList: true, subtree: true})"""


class Walk:
    """Acts at random, and keeps `believed`: what a person who watched the screen would take to be saved."""

    def __init__(self, screen, site, rng):
        self.screen, self.page, self.site, self.rng = screen, screen.page, site, rng
        self.believed = {}
        self.last_answer = None
        self.last_typed = None
        self.fault = None
        self.fault_steps = 0

    def step(self, number):
        if number in (STEPS // 3, 2 * STEPS // 3):
            self.start_fault("server")
        elif self.fault and self.fault_steps <= 0:
            self.end_fault()
        self.fault_steps -= 1
        on_record = {self.submit: 7, self.discard: 1, self.draft: 1, self.label: 4, self.rewrite: 4, self.look: 2}
        anywhere = {self.move: 5, self.take_back: 2, self.search: 1, self.reload: 0.7, self.start_fault: 1}
        actions = anywhere | (on_record if self.screen.prompt else {})
        (action,) = self.rng.choices(list(actions), list(actions.values()))
        print(number, action.__name__, self.screen.prompt, self.fault)
        action()
        self.watch()

    def watch(self):
        self.screen.settle()
        said = self.page.evaluate("() => { const said = sessionStorage.said; sessionStorage.said = ''; return said }")
        assert "Not saved" not in (said or "")
        if "kept as a draft" in (said or ""):
            self.believed[self.last_typed[0]] = "draft", self.last_typed[1]
        if "Took back" in (said or ""):
            self.believed[self.last_answer[0]] = self.last_answer[1]
        if prompt := self.screen.prompt:
            self.last_typed = prompt, self.form()

    def form(self):
        return self.page.locator(".questions-form").evaluate(READ_FORM)

    def give(self, status, key, button):
        prompt, values = self.screen.prompt, self.form()
        if self.rng.random() < 0.3 or self.page.locator(".search-area input:focus").count():
            self.screen.click(button)
        else:
            self.screen.record.locator(".ws-prompt").click()
            self.screen.press(key)
        if status == "draft":
            expect(self.screen.record.locator(".status-tag")).to_have_text("draft")
        else:
            assert self.screen.prompt != prompt
        self.last_answer = prompt, self.believed.get(prompt)
        self.believed[prompt] = status, values

    def submit(self):
        self.give("submitted", "Enter", "Submit")

    def discard(self):
        if self.page.locator(".button--discard").count():
            self.give("discarded", "Backspace", "Discard")

    def draft(self):
        self.give("draft", "Control+s", "Save as draft")

    def label(self):
        if self.rng.random() < 0.5:
            self.screen.record.locator(".ws-answer").click()
            self.screen.press(self.rng.choice("12"))
        else:
            self.page.locator(".label-text:not(.label-active)").nth(self.rng.randrange(3)).click()

    def rewrite(self):
        # Argilla asks before leaving a change to a submitted answer, and a discard is not turned into a draft.
        if self.screen.record.locator(".status-tag:is(.--pending, .--draft)").count():
            self.screen.write(f"Rewrite {self.rng.randrange(10**6)} <&> 東京")

    def look(self):
        self.screen.record.locator("img").click()
        self.screen.press(*self.rng.sample(["Space", "End", "r", "PageUp"], 2), "Escape")

    def leave(self, act):
        self.page.evaluate("document.activeElement.blur()")
        act()
        self.screen.settle()
        # Leaving drops a change to a submitted answer, once the person has agreed to that.
        if (confirm := self.page.get_by_role("button", name="Ignore and continue")).count():
            confirm.last.click()
            expect(confirm).to_have_count(0)

    def move(self):
        self.leave(lambda: self.screen.press(self.rng.choice(["ArrowRight", "ArrowRight", "ArrowLeft"])))

    def take_back(self):
        self.leave(lambda: self.screen.press("z"))

    def search(self):
        if self.page.locator(".search-area.active").count():
            self.leave(self.page.locator(".search-area__icon.--close").click)
        else:
            self.leave(lambda: self.screen.search(f"instruction {self.rng.randint(1, 3)}*"))

    def reload(self):
        if self.fault in ("server", "offline"):
            self.end_fault()
        self.watch()
        self.screen.reload()

    def start_fault(self, kind=None):
        self.end_fault()
        self.fault = kind or self.rng.choice(["offline", "requests", "replies"])
        self.fault_steps = self.rng.randint(3, 9)
        if self.fault == "server":
            self.site.server.kill()
        elif self.fault == "offline":
            self.screen.context.set_offline(True)
        elif self.fault == "requests":
            self.page.route(SAVES, lambda route: route.abort())
        else:
            self.page.route(SAVES, lambda route: (route.fetch(), route.abort()))

    def end_fault(self):
        if self.fault == "server":
            self.site.server = servers.start_ours(self.site.home, urlsplit(self.site.url).port)
        self.page.unroute_all(behavior="wait")
        self.screen.context.set_offline(False)
        self.fault = None
        expect(self.page.get_by_text("could not be loaded")).to_have_count(0)
        self.watch()

    def saved(self):
        expect(self.page.locator(".ws-notice-waiting")).to_have_count(0)
        return {
            prompt: (status, {question: value.rstrip() for question, value in values.items()})
            for prompt, (status, values) in self.screen.saved().items()
        }


@pytest.fixture
def own_site(site, home, monkeypatch):
    """A server that can be killed."""
    monkeypatch.setenv("WORKSPACE_HOME", str(home))
    own = Site(servers.start_ours(home), home)
    yield own
    own.server.kill()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_database_holds_what_the_screen_said_and_every_record_can_be_reached(opened, own_site, name, seed):
    push_visits(own_site, name, RECORDS)
    screen = opened(name, site=own_site)
    screen.page.add_init_script(COLLECT_NOTICES)
    screen.reload()
    walk = Walk(screen, own_site, random.Random(seed))
    for number in range(STEPS):
        walk.step(number)
    walk.end_fault()
    if screen.page.locator(".search-area.active").count():
        walk.search()
        walk.watch()
    walk.reload()
    walk.watch()
    assert walk.saved() == {prompt: answer for prompt, answer in walk.believed.items() if answer}
    assert len(walk.saved()) > 10

    while screen.prompt:
        walk.submit()
    screen.switch_to("draft")
    while screen.prompt:
        walk.submit()
    assert walk.saved() == walk.believed
    assert walk.believed.keys() == by_prompt(name).keys()
    assert {status for status, _ in walk.believed.values()} <= {"submitted", "discarded"}
