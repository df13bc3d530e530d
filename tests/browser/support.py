"""An annotator's page, read as a person would read it, and small datasets to open in it."""

import json
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.support import arena_row, items, visit_rows, write_csv, write_jsonl
from workspace.home import Home

SHORT, TALL = {"width": 1366, "height": 650}, {"width": 1440, "height": 900}
SAVES = re.compile(r"/responses$")
API = re.compile(r"/api/")
AS_WRITTEN = '.markdown-render [style="white-space:pre-wrap"]'

expect.set_options(timeout=30_000)


class Screen:
    """A dataset in a browser of its own, with someone signed in."""

    def __init__(self, browser, site, name, login=None, path="annotation-mode", **options):
        self.site, self.name = site, name
        self.username, self.password = login or site.logins(1).popitem()
        reply = httpx.post(f"{site.url}/api/v1/token", data={"username": self.username, "password": self.password})
        stored = {"auth.strategy": "local", "auth._token.local": f"Bearer {reply.json()['access_token']}"}
        origin = {"origin": site.url, "localStorage": [{"name": k, "value": v} for k, v in stored.items()]}
        self.context = browser.new_context(storage_state={"origins": [origin]}, **{"viewport": TALL} | options)
        self.page = self.context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: "/mends/" in error.stack and self.errors.append(error.stack))
        self.record = self.page.locator(".record--focus")
        self.message = self.page.locator(".wrapper--empty")
        self.notices = self.page.locator(".ws-notices")
        self.box = self.page.locator("[contenteditable]")
        self.open(name, path)

    def open(self, name, path="annotation-mode"):
        self.name = name
        self.page.goto(f"{self.site.url}/dataset/{self.site.server.dataset_id(name)}/{path}")
        self.loaded()

    def reload(self):
        self.page.reload()
        self.loaded()

    def loaded(self):
        self.page.locator(".record__wrapper, .wrapper--empty").first.wait_for()
        self.settle()

    def settle(self):
        expect(self.page.locator("body.ws-busy")).to_have_count(0)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    @property
    def prompt(self):
        """Of the record on screen, or None."""
        return next(iter(self.record.locator(".ws-prompt").all_text_contents()), None)

    def answer(self, count=1, key="Enter"):
        """Answer some records, and return their prompts."""
        prompts = []
        for _ in range(count):
            expect(self.record).to_be_visible()
            self.settle()
            prompts.append(self.prompt)
            self.press(key)
            assert self.prompt != prompts[-1]
        return prompts

    def finish(self):
        """Answer until the queue is empty."""
        prompts = []
        while self.prompt:
            prompts += self.answer()
        return prompts

    def write(self, text):
        self.box.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Escape")

    def search(self, words):
        if not self.page.locator(".search-area.expanded, .search-area.active").count():
            self.page.locator(".search-area button").first.click()
        self.page.locator(".search-area input").fill(words)
        self.press("Enter")

    def switch_to(self, status):
        self.page.locator(".filters__status button").first.click()
        self.page.locator(f".filters__status li.{status}").click()
        self.settle()

    def bulk_view(self):
        self.page.locator(".filters--right button").last.click()
        expect(self.page.locator(".record--bulk").first).to_be_visible()
        self.settle()

    def click(self, button):
        self.page.locator(".footer-form").get_by_role("button", name=button).click()
        self.settle()

    def sign_in(self, username, password):
        self.page.locator("form input").nth(0).fill(username)
        self.page.locator("form input").nth(1).fill(password)
        self.page.keyboard.press("Enter")

    def saved(self):
        return saved(self.name, self.username)


def intercept(page, url, handler, **options):
    """`page.route` returns before Chromium has begun to intercept, so the very next request can slip through."""
    page.route(url, handler, **options)
    page.route("**/probe", lambda route: route.fulfill(status=204))
    while page.evaluate("fetch('/probe').then((reply) => reply.status, () => 0)") != 204:
        page.wait_for_timeout(20)
    page.unroute("**/probe")


def sql(query, *parameters):
    with closing(sqlite3.connect(Home().path / "argilla.db", timeout=30)) as db, db:
        return db.execute(query, parameters).fetchall()


def by_prompt(name):
    """The items, by their prompts as shown."""
    return {item.prompt.removeprefix("<image>\n"): item for item in items(name)}


def saved(name, username):
    """A person's status and values by prompt, in the order that the database got them."""
    prompts = {item.id: prompt for prompt, item in by_prompt(name).items()}
    query = """
        SELECT external_id, responses.status, "values" FROM responses JOIN records ON records.id = record_id
        JOIN users ON users.id = user_id JOIN datasets ON datasets.id = dataset_id
        WHERE username = ? AND datasets.name = ? ORDER BY responses.rowid
    """
    return {
        prompts[item]: (status, {question: given["value"] for question, given in json.loads(values).items()})
        for item, status, values in sql(query, username, name)
    }


def eventually(screen, is_true):
    """Wait for something outside the page, while its routes are still served."""
    deadline = time.monotonic() + 30
    while not is_true():
        assert time.monotonic() < deadline
        screen.page.wait_for_timeout(50)


def let_pass(seconds, username):
    """As if this person had last moved on that much earlier."""
    sql(
        "UPDATE ws_visits SET seen = seen - ? WHERE user_id = (SELECT id FROM users WHERE username = ?)",
        seconds,
        username,
    )


def push_battles(site, name, count, **options):
    """One question. The source prefers the answer that starts with "Yes"."""
    rows = [
        arena_row(f"Battle {n} of the {('odd', 'even')[n % 2 == 0]} kind?", f"Yes, {n}.", f"Hardly, for {n} reasons.")
        for n in range(count)
    ]
    site.push("arena", write_jsonl(f"{name}.jsonl", rows), name=name, **options)


def push_visits(site, name, count, **options):
    """Three questions and a text."""
    site.push("visit-bench", write_csv(Path(f"{name}.csv"), visit_rows(count)), name=name, **options)
