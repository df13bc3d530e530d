"""What is judged can be read."""

import io
import random
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from harness.inputs import encoded, mix_row, scene, write_mix
from tests.browser.support import AS_WRITTEN, SHORT, TALL, intercept, push_battles, push_visits, sql
from tests.support import arena_row, own_settings, visit_rows, write_csv, write_jsonl

ROOTS = "### Roots\n\n$$x=\\frac{-b\\pm\\sqrt{b^2-4ac}}{2a}$$\n\n"
ROOTS += "| root | value |\n|---|--:|\n| **first** | 2 |\n| second | `-3` |"
PRICES = "It costs $5 or $6, and 2*3*4 is 24. <script>alert(1)</script> ![x](/nowhere.png)"
HOSTILE = (
    "a<b and c>d 2*3*4 $x^2$ $' </script><script>window.ran=1</script><img src=x onerror='window.ran=1'>\r\n"
    "<style>body{display:none}</style> ![p](http://127.0.0.1:1/p.png) &amp; <image> <image> "
    "\\n  \n\n# a heading\n\t- 熱力学 \n```\n<b>code</b>\n```\n"
    "$\\href{javascript:window.ran=1}{x}\\includegraphics{/p.png}$\n"
)
LONG = "".join(f"Line {number} is about {number * 7919} things.\n" for number in range(40))


def push_pair(site, name, image=None, prompt="What is this?", chosen="One thing.", rejected="Quite another."):
    row = mix_row(image or encoded(scene(0)), prompt, chosen, rejected)
    site.push("vision-mix", write_mix(Path(f"{name}.parquet"), [row]), name=name)


def push_chats(site, name, answers):
    rows = [arena_row(f"Chat {number}?", answer, "Plain") for number, answer in enumerate(answers)]
    site.push("arena", write_jsonl(f"{name}.jsonl", rows), name=name)


def png(image):
    image.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def shades(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("L"), float)


def test_a_chat_answer_is_formatted_and_r_shows_it_as_written(opened, site, name):
    site.push("arena", write_jsonl("a.jsonl", [arena_row("Solve it.", ROOTS, PRICES)]), name=name)
    screen = opened(name)
    for selector, words in (("h3", ["Roots"]), ("td", ["first", "2", "second", "-3"]), ("td strong", ["first"])):
        expect(screen.record.locator(selector)).to_have_text(words)
    expect(screen.record.locator("math mfrac msqrt")).to_be_visible()
    assert PRICES in screen.record.inner_text()
    screen.press("r")
    expect(screen.record.locator("h3")).to_be_hidden()
    assert all(text in screen.record.inner_text() for text in (ROOTS, PRICES))


KEPT = {
    "Call __init__ with a_b_c, 2**3**4 and a*b*c, or ~5 to ~6.": None,
    "See [1] and [docs](http://a.example/x 'title').\n\n[1]: http://b.example/ref": None,
    "C:\\*.txt \\_ &amp; &#36; <!-- unseen --> <div hidden>*</div>": None,
    "Pay $5-$6, 5$ or 6$; echo $a+$b; $5% of x$": None,
    "$\\phantom{gone}$ $\\color{white}{pale}$ $\\frac{1}$": None,
    "| a | b |\n|---|---|\n| 1 | 2 | extra |": None,
    "# A loop that would take seconds to format\n\n" + "*a " * 9000: None,
    "1. one\n1. two\n7) three\n- [x] done": "1. one 1. two 7) three • [x] done",
    "```python title\nx = a*b*c  # <b>\n```": "python title x = a*b*c # <b>",
    "**bold**, *slanted*, `a<b`, ~~struck~~": "bold, slanted, a<b, struck",
    "日本語の**太字**です": "日本語の太字です",
}


def seen_answers(screen):
    """In the bulk view, by number: the formatted answer that is not "Plain", with a formula as its LaTeX."""
    script = """records => records.map(record => {
        const answer = record.querySelector('.ws-formatted') ?? [...record.querySelectorAll('.ws-answer')]
            .find(text => text.textContent != 'Plain')
        for (const tex of answer.querySelectorAll('annotation')) tex.closest('math').replaceWith(tex.textContent)
        return [record.querySelector('.ws-prompt').textContent, answer.innerText]
    })"""
    return {
        int(re.sub(r"\D", "", prompt)): text
        for prompt, text in screen.page.locator(".record--bulk").evaluate_all(script)
    }


def test_formatting_makes_no_character_vanish(opened, site, name):
    rng = random.Random(0)
    pieces = [
        *"*_`$|#>~[]()<\\!&-:",
        "**",
        "$$",
        "```",
        "\n",
        "\n\n",
        " ",
        " ",
        "\n- ",
        "\n1. ",
        "\n|-|-|\n",
        "\n    ",
        "]: ",
    ]
    generated = ["".join(rng.choice(pieces) + rng.choice(["", f"w{n}"]) for n in range(40)) + "." for _ in range(80)]
    push_chats(site, name, [*KEPT, *generated])
    seen = seen_answers(opened(name, path="annotation-mode?page=1~100"))
    for number, (written, shown) in enumerate(KEPT.items()):
        assert seen[number].split() == (shown or written).split()
    for number, written in enumerate(generated, len(KEPT)):
        assert re.findall(r"[^\W_]|[<&!]", seen[number]) == re.findall(r"[^\W_]|[<&!]", written), written


def test_nothing_in_the_data_runs_or_leaves_and_all_of_it_is_there_as_written(opened, site, name):
    long = HOSTILE * (100_000 // len(HOSTILE) + 1)
    push_pair(site, name, None, HOSTILE, HOSTILE + "x", HOSTILE + "y")
    site.push("arena", write_jsonl("a.jsonl", [arena_row(HOSTILE, long, HOSTILE + "z")]), name=f"{name}-arena")
    screen, requests, errors = opened(name), [], []
    screen.page.on("request", lambda request: requests.append(request.url))
    screen.page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    for dataset, texts in ((name, {HOSTILE + "x", HOSTILE + "y"}), (f"{name}-arena", {long, HOSTILE + "z"})):
        screen.open(dataset)
        written = {text.replace("\r\n", "\n") for text in (HOSTILE, *texts)}
        assert set(screen.page.locator(AS_WRITTEN).all_text_contents()) == written
        assert screen.page.evaluate("window.ran") is None
    expect(screen.record.locator(".ws-formatted h1")).to_have_text("a heading")
    expect(screen.record.locator(".fields :is(img, a, script, [href])")).to_have_count(0)
    assert [url for url in requests if not url.startswith((site.url, "data:")) or url.endswith("p.png")] == []
    assert errors == []


def test_a_record_that_release_0_1_0_wrote_is_formatted_too(opened, site, name):
    push_chats(site, name, [ROOTS])
    for added in (' class=\\"ws-answer\\"', ' class=\\"ws-prompt\\"'):
        whose = "dataset_id = (SELECT id FROM datasets WHERE name = ?)"
        sql(f"UPDATE records SET fields = replace(fields, ?, '') WHERE {whose}", added, name)
    screen = opened(name)
    expect(screen.record.locator("h3")).to_have_text("Roots")
    expect(screen.record.locator(".ws-answer")).to_have_count(0)


def test_right_to_left_text_starts_on_the_right(opened, site, name):
    push_pair(
        site, name, None, "ما هي لغة Python في الصورة؟", "Python هي لغة **سهلة** وجميلة!", "זוהי שפת Java, לא קלה."
    )
    ends = """text => {
        const nodes = [], walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), range = new Range()
        while (walker.nextNode()) if (walker.currentNode.length) nodes.push(walker.currentNode)
        const left = (node, at) => {
            range.setStart(node, at)
            range.setEnd(node, at + 1)
            return range.getBoundingClientRect().x
        }
        return left(nodes[0], 0) > left(nodes.at(-1), nodes.at(-1).length - 1)
    }"""
    texts = opened(name).record.locator(":is(.ws-prompt, .ws-answer, .ws-formatted):visible").all()
    assert [text.evaluate(ends) for text in texts] == [True] * 3


def push_visit(site, name, prompt, picture):
    rows = [visit_rows(1)[0] | {"gpt4_prediction": LONG, "instruction": prompt}]
    Path("0.jpg").write_bytes(picture)
    site.push("visit-bench", write_csv("rows.csv", rows), name=name)


def push_long_pair(site, name, prompt, picture):
    push_pair(site, name, picture, prompt, "And on and on. " * 200, LONG)  # the loop gets a warning above it


def push_battle(site, name, prompt, picture):
    site.push("arena", write_jsonl("a.jsonl", [arena_row(prompt, LONG, LONG[::-1])]), name=name)


@pytest.mark.parametrize("push", [push_visit, push_long_pair, push_battle])
def test_the_picture_the_prompt_and_six_lines_of_each_answer_fit_the_screen(opened, site, name, push):
    push(site, name, "A long instruction. " * 14, encoded(scene(900_000 + len(push.__name__)).resize((900, 2000))))
    login = site.logins(1).popitem()
    lines_in_view = """answers => answers.map(answer => {
        const bottom = answer.closest('.record__content').getBoundingClientRect().bottom
        return (bottom - answer.getBoundingClientRect().top) / parseFloat(getComputedStyle(answer).lineHeight)
    })"""
    for size in (SHORT, TALL):
        # Resizing one window would start Argilla's transitions, and a measure could fall in the middle of one.
        screen = opened(name, login, viewport=size)
        screen.page.add_style_tag(content="* { transition: none !important }")
        expect(screen.page.get_by_text("Guidelines", exact=True).first).to_be_in_viewport(ratio=0.99)
        screen.page.wait_for_function("() => [...document.images].every((image) => image.complete)")
        for part in screen.page.locator(".fields img, .ws-prompt, .label-text, .button--submit").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        assert screen.record.locator(".ws-prompt").evaluate("box => box.scrollHeight <= box.clientHeight")
        assert min(screen.record.locator(":is(.ws-answer, .ws-formatted):visible").evaluate_all(lines_in_view)) >= 6
        share = screen.page.locator(".resizable-v__right").bounding_box()["width"] / size["width"]
        assert share < (0.36 if push is push_visit else 0.25)


def test_a_picture_has_no_tag_beside_it_and_zooms_in_place(opened, site, name):
    push_pair(site, name, encoded(scene(0).resize((2400, 1800))), "<image>\nWhat is this?")
    screen = opened(name)
    assert screen.prompt == "What is this?"
    zoomed = screen.page.locator(".ws-zoom img")
    screen.record.locator("img").click()
    assert zoomed.bounding_box()["height"] > 700
    screen.page.locator(".ws-zoom").click()
    assert zoomed.bounding_box()["height"] == 1800
    screen.press("Escape")
    expect(zoomed).to_have_count(0)
    assert len(screen.context.pages) == 1


def test_the_next_pictures_are_there_without_a_connection_and_one_that_failed_comes_back(opened, site, name):
    push_visits(site, name, 14)
    screen = opened(name)
    picture = screen.record.locator("img")
    screen.page.wait_for_function(
        "() => new Set(performance.getEntries().map(e => e.name).filter(n => n.includes('/pictures/'))).size == 10"
    )
    screen.context.set_offline(True)
    screen.answer(4)
    expect(picture).not_to_have_js_property("naturalWidth", 0)

    screen.context.set_offline(False)
    intercept(screen.page, "**/pictures/**", lambda route: route.abort())
    screen.reload()
    expect(picture).to_have_attribute("alt", re.compile("has not loaded"))
    screen.page.unroute("**/pictures/**")
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_transparent_and_deep_pictures_can_be_seen_on_a_dark_page_and_a_light_one(opened, site, name, owner):
    def drawing(mode, ground, ink):
        image = Image.new(mode, (120, 80), ground)
        ImageDraw.Draw(image).rectangle((60, 0, 120, 80), ink)
        return png(image)

    pictures = [drawing("RGBA", 0, "black"), drawing("RGBA", 0, "white"), drawing("I;16", 100, 3000)]
    rows = [mix_row(picture, f"Picture {n}?", f"It is {n}.", "Nothing.") for n, picture in enumerate(pictures)]
    site.push("vision-mix", write_mix(Path("a.parquet"), rows), name=name)
    for scheme in ("dark", "light"):
        screen = opened(name, owner, color_scheme=scheme)
        for _ in pictures:
            screen.record.locator("img").evaluate("image => image.decode()")
            seen = shades(screen.record.locator("img"))
            assert abs(seen[:, :50].mean() - seen[:, 70:].mean()) > 50, screen.prompt
            screen.press("ArrowRight")


def test_copying_gives_the_text_as_written(opened, site, name):
    push_pair(site, name, None, "Is a<b & c?\nSay $5.", "**Yes**", "**Yes**, or no.")
    screen = opened(name, permissions=["clipboard-read", "clipboard-write"])

    def copied():
        return screen.page.evaluate("navigator.clipboard.readText()")

    screen.record.locator(".text_field_component__copy-button").first.click()
    assert copied() == "Is a<b & c?\nSay $5."
    screen.record.locator(".record-menu__header").click()
    screen.page.get_by_text("Copy record").click()
    assert ("A\n**Yes**" in copied(), "Is a<b & c?" in copied(), "<div" in copied()) == (True, True, False)


def test_an_empty_progress_bar_looks_empty_on_a_dark_page(opened, site, name):
    push_battles(site, name, 2)
    screen = opened(name, color_scheme="dark")
    expect(screen.page.locator(".animate-progress-enter-active")).to_have_count(0)
    assert shades(screen.page.locator(".progress__container").first).mean() < 80


def test_the_hub_buttons_give_way_to_commands(opened, site, name, owner):
    push_battles(site, name, 1)
    page = opened(name, owner).page
    expect(page.get_by_role("button", name="Push to Hub")).to_have_count(0)
    page.get_by_text("Export", exact=True).click()
    expect(page.get_by_text(f"workspace export {name} OUT --push-to-hub")).to_be_visible()
    page.get_by_role("link", name="Home").first.click()
    expect(page.get_by_text("workspace push TASK SOURCE")).to_be_visible()
    expect(page.get_by_text("Import from Python")).to_be_visible()
    for words in ("Import dataset from Hugging Face", "Explore these example datasets"):
        expect(page.get_by_text(words)).to_be_hidden()


def test_a_field_that_takes_spans_shows_every_character_in_its_place(opened, site, name):
    text = "a<b and <i>c</i> &amp; d\r\n<img src=x> soup"
    span = {"name": "dishes", "title": "Dishes", "type": "span", "field": "text", "labels": ["dish"]}
    settings = own_settings("custom", lambda settings: settings.update(questions=[span]))
    site.push(settings, write_jsonl("rows.jsonl", [{"text": text}]), name=name)
    shown = opened(name).record.locator("p[class^=span-annotation__field]").text_content()
    assert (len(shown), shown[-4:]) == (len(text), "soup")


def test_find_similar_says_so_where_a_record_has_no_vector_yet(opened, site, name):
    push_pair(site, name)
    screen = opened(name)
    screen.page.get_by_text("Find similar").click()
    screen.page.get_by_role("button", name="Find", exact=True).click()
    expect(screen.notices).to_contain_text("has no vector yet")
    assert screen.answer() == ["What is this?"]
    assert len(screen.saved()) == 1
