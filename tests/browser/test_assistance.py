"""Completion, signatures, notes and marks, as a learner meets them."""

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import press

START = "import anthropic\n\nclient = anthropic.Anthropic()\n"
# Some time after the editor's own pause, for showing that a mark does not come.
LONGER_THAN_A_PAUSE_MS = 1500
# The editor empties its live region a moment after it has filled it.
LISTEN = """() => {
    window.said = [];
    const region = document.querySelector("#program .cm-announced");
    const hear = () => region.textContent.trim() && said.push(region.textContent);
    new MutationObserver(hear).observe(region, { childList: true });
}"""


def option(page, name):
    return page.get_by_role("option", name=name, exact=True)


def offered(page, name):
    """Asks again until the site has written the library's stubs, which give way to other tests."""
    for _ in range(300):
        if option(page, name).is_visible():
            break
        page.wait_for_timeout(1000)
        if not page.get_by_role("listbox").is_visible():
            page.keyboard.press("Control+Space")
    expect(option(page, name)).to_be_visible()
    page.wait_for_timeout(200)  # The list ignores keys for a moment after it opens.


def expect_said(page, words):
    page.wait_for_function("(words) => said.at(-1)?.startsWith(words)", arg=words)


def expect_on_screen(page):
    boxes = [each.bounding_box() for each in page.locator(".cm-tooltip").all()]
    assert boxes
    for box in boxes:
        assert 0 <= box["x"] <= box["x"] + box["width"] <= page.viewport_size["width"]
        assert 0 <= box["y"] <= box["y"] + box["height"] <= page.viewport_size["height"]


@pytest.mark.parametrize("width", [1440, 360])
def test_a_visitor_writes_a_call_with_the_editors_help(open_browser, site, audit, width):
    visitor = open_browser(site, width=width, height=740).open()
    page, keys = visitor.page, visitor.page.keyboard
    visitor.show("Code")
    visitor.write(START)
    keys.type("reply = client.messages.cr")
    offered(page, "create")
    expect(page.locator(".cm-completionInfo")).to_contain_text("Send a structured list")
    expect_on_screen(page)
    audit(page)

    keys.press("Tab")
    keys.type("(max_t")
    offered(page, "max_tokens=")
    keys.press("Tab")
    expect(page.locator(".signature strong")).to_have_text("max_tokens")
    expect(page.locator(".signature")).to_contain_text("The maximum number of tokens")
    expect_on_screen(page)
    audit(page)

    keys.type("9)\nreply.content[0].")
    offered(page, "citations")
    expect_on_screen(page)
    audit(page)
    keys.type("te")
    offered(page, "text")
    expect(page.locator(".signature")).to_have_count(0)
    keys.press("Enter")
    assert (
        visitor.code
        == f"{START}reply = client.messages.create(max_tokens=9)\nreply.content[0].te\n"
    )

    keys.type("print(rpely)")
    keys.press("F8")
    expect(page.locator(".editor-note")).to_have_text("rpely is not defined. Did you mean reply?")
    expect_on_screen(page)
    audit(page)


def test_a_name_is_explained_under_the_mouse_and_by_a_key_and_always_as_text(visitor):
    page, keys = visitor.open().page, visitor.page.keyboard
    page.evaluate(LISTEN)
    visitor.write('def refund(order):\n    """Pays <b>back</b>."""\n\n\nrefund')
    note = page.locator(".editor-note")
    keys.press("Control+i")
    expect(note).to_have_text("refund(order)Pays <b>back</b>.")
    expect_said(page, "refund(order). Pays <b>back</b>.")
    keys.press("Escape")
    expect(note).to_have_count(0)
    page.locator(".tok-function").hover()
    expect(note).to_contain_text("Pays <b>back</b>.")
    keys.press("Escape")
    expect(note).to_have_count(0)


def test_a_line_is_marked_once_it_is_left_and_the_keys_go_through_the_marks(visitor):
    page, keys = visitor.open().page, visitor.page.keyboard
    marks = page.locator(".editor-problem")
    page.evaluate(LISTEN)
    visitor.write("first = one\n")
    expect(marks).to_have_text(["one"])
    expect_said(page, "Line 1: one is not defined.")
    for half_typed in ("if tw", "o:\n"):
        keys.type(half_typed)
        page.wait_for_timeout(LONGER_THAN_A_PAUSE_MS)
        expect(marks).to_have_text(["one"])
    keys.type("pass\n")
    expect(marks).to_have_text(["one", "two"])
    expect(marks.first).to_have_css("text-decoration-style", "wavy")

    for key, line in (("F8", "Line 1: one"), ("F8", "Line 2: two"), ("Shift+F8", "Line 1: one")):
        keys.press(key)
        expect_said(page, line)

    visitor.write("while True\n    pass\n")
    expect(marks).to_have_text(["True"])
    visitor.write("pass\n")
    keys.press("F8")
    expect_said(page, "No problem was found in this file.")


def test_a_tap_on_a_mark_explains_it(open_browser, site):
    visitor = open_browser(site, width=360, height=740, has_touch=True, is_mobile=True).open()
    visitor.show("Code")
    visitor.write("done = true\n")
    visitor.page.locator(".editor-problem").tap()
    expect(visitor.page.locator(".editor-note")).to_contain_text("Did you mean True?")
    expect_on_screen(visitor.page)


def test_it_knows_the_lessons_given_files(visitor):
    visitor.open("first-client").write("")
    visitor.page.keyboard.type("import loop\nloop.conv")
    offered(visitor.page, "converse")


def test_it_knows_a_projects_other_files_and_leaves_alone_what_is_not_python(visitor):
    page, keys = visitor.sign_up().page, visitor.page.keyboard
    page.goto("/playground/")
    press(page, "Create the project")
    expect(visitor.editor).to_be_visible()
    visitor.name_file("New file", "orders.json")
    visitor.write('{"paid": true}\n')
    page.wait_for_timeout(LONGER_THAN_A_PAUSE_MS)
    expect(page.locator(".editor-problem")).to_have_count(0)
    visitor.name_file("New file", "store.py")
    visitor.write("import sqlite3\n\ndb = sqlite3.connect('shop.db')\n")
    visitor.tab("main.py").click()
    visitor.write("from store import db\n")
    keys.type("db.execute('SELECT 1').fe")
    offered(page, "fetchone")


def test_a_reader_fetches_nothing_and_typing_sends_nothing(visitor):
    page, asked = visitor.page, []
    page.context.on("request", lambda request: asked.append(request.url))
    visitor.open()
    page.wait_for_load_state("networkidle")
    assert not [url for url in asked if "/libraries/" in url or "analysis" in url]
    visitor.write("")
    page.keyboard.type("'a'.up")
    offered(page, "upper")
    asked.clear()
    page.keyboard.type("per().split()[0].sw")
    offered(page, "swapcase")
    assert asked == []


@pytest.mark.parametrize("lost", ["**/libraries/**", "**/analysis.bundle*"])
def test_with_no_connection_it_completes_the_files_own_names_and_marks_no_name(visitor, lost):
    visitor.page.context.route(lost, lambda route: route.abort())
    visitor.open().write("weather = print\n")
    visitor.page.keyboard.type("wea")
    offered(visitor.page, "weather")
    visitor.page.wait_for_timeout(LONGER_THAN_A_PAUSE_MS)
    expect(visitor.page.locator(".editor-problem, .editor-note .fault")).to_have_count(0)
