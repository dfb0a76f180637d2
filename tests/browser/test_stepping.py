import re

import pytest
from playwright.sync_api import expect

from lessons.catalog.folders import find_lesson
from tests.browser.test_projects import write_files
from tests.browser.workbench import press
from tests.support.programs import edited


class Stepper:
    def __init__(self, bench):
        self.page = page = bench.page
        self.panel = page.get_by_role("region", name="Step through")
        self.slider = self.panel.get_by_role("slider")
        self.now = self.panel.locator("[data-now]")
        self.order_4 = self.panel.get_by_role("row", name="Headphones 120")
        self.marked = page.locator("#program .editor:not([hidden]) .is-current")

    def open(self):
        press(self.page, "Step through")
        expect(self.slider).to_be_focused()
        return self

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def go_on_until(self, words):
        for _ in range(int(self.slider.get_attribute("max")) + 1):
            if words in self.now.inner_text():
                return
            self.keys("ArrowRight")
        raise AssertionError(f"No moment says: {words}")

    def variable(self, name):
        named = self.page.locator(".name").get_by_text(name, exact=True)
        return self.panel.locator("[data-variables] > ul > li").filter(has=named).first


def test_a_missing_commit_is_found_by_stepping(bench, start_return, audit):
    bench.run(edited(start_return.solution.main, "    db.commit()\n", ""))
    stepper = Stepper(bench).open()
    expect(stepper.marked).to_have_text("import json")

    stepper.keys("m", "m")
    expect(stepper.now).to_contain_text("request 2 is sent")
    expect(stepper.marked.first).to_contain_text("client.messages.create(")
    said = stepper.variable("messages").locator("ol > li")
    expect(said).to_contain_text(["I want to return", "asks for lookup_order", "a result"])

    stepper.go_on_until("in start_return")
    expect(stepper.marked).to_contain_text(["db.execute(", "UPDATE orders", "(order_id,)", ")"])
    expect(stepper.variable("db")).to_contain_text("open")
    stepper.keys("o")
    expect(stepper.now).to_contain_text("Just changed: db.")
    expect(stepper.variable("db")).to_contain_text("a transaction that is not committed")
    stepper.keys("o")
    expect(stepper.now).to_contain_text("start_return returns {'id': 4")
    stepper.keys("u")
    expect(stepper.now).to_contain_text("in run_tools")
    stepper.keys("End")
    expect(stepper.panel.locator("[data-output]")).to_contain_text("Answer: Done")
    expect(stepper.order_4).to_contain_text("shipped")
    audit(bench.page)

    stepper.keys("Escape")
    expect(stepper.marked).to_have_count(0)
    expect(bench.page.get_by_role("button", name="Step through")).to_be_focused()
    expect(bench.page.locator(".reading")).to_be_visible()


def test_a_step_of_the_trace_leads_to_its_line_and_back(bench, start_return):
    bench.run(start_return.solution.main)
    bench.open_view("Trace")
    bench.page.locator("#step-8 summary").click()
    bench.page.locator("#step-8").get_by_role("button", name="Step to its line").dblclick()
    stepper = Stepper(bench)
    expect(stepper.marked).to_have_text("    db.commit()")
    row = stepper.order_4
    expect(row).to_contain_text("shipped")
    stepper.keys("ArrowRight")
    expect(row).to_contain_text("returning")

    stepper.keys("Shift+M")
    stepper.now.get_by_role("link", name="Trace step 5").click()
    expect(bench.page.locator("#step-5 summary")).to_be_focused()


def test_a_crash_opens_at_its_last_step_in_its_own_file(bench):
    bench.open("support-desk")
    tools = "def price(item):\n    prices = {'<b>tea</b>': 3}\n    return prices[item]\n"
    write_files(bench, {"main.py": "from tools import price\nprice('milk')\n", "tools.py": tools})
    bench.tab("main.py").click()
    bench.run()
    stepper = Stepper(bench).open()
    expect(stepper.now).to_contain_text("KeyError at line 3 of tools.py ends the program.")
    expect(stepper.marked).to_have_text("    return prices[item]")
    expect(stepper.variable("prices")).to_contain_text("{'<b>tea</b>': 3}")

    # The code is again what ran, which is no reason to leave the file that is being typed in.
    bench.tab("main.py").click()
    bench.editor.focus()
    stepper.keys("#", "Backspace")
    assert bench.tab("main.py").get_attribute("aria-selected") == "true"

    stepper.panel.get_by_role("button", name="main.py line 2").click()
    expect(stepper.marked).to_have_text("price('milk')")


@pytest.mark.parametrize(
    ("slug", "name"), [("usage-and-history", "history"), ("timezone-loop", "messages")]
)
def test_the_other_sdks_histories_are_conversations(bench, slug, name):
    bench.open(slug).run(find_lesson(slug).solution.main)
    stepper = Stepper(bench).open()
    stepper.keys("End", "Shift+M")
    expect(stepper.variable(name).locator(".from-model").first).to_be_visible()


def test_on_a_phone_and_after_an_edit_the_line_is_in_the_panel(
    open_browser, site, start_return, audit
):
    bench = open_browser(site, width=360, height=740).sign_up().open()
    bench.show("Code")
    bench.run(start_return.solution.main)
    stepper = Stepper(bench).open()
    for _ in range(2):
        press(bench.page, "Next model call")
    line = stepper.panel.locator("mark").first
    expect(line).to_contain_text("client.messages.create(")
    expect(bench.page.locator("#announcer")).to_contain_text("About to run line 69, in run_agent.")
    audit(bench.page)

    bench.show("Code")
    bench.write("print('new')")
    expect(stepper.marked).to_have_count(0)
    bench.show("Steps")
    expect(stepper.panel.get_by_text("Your code has changed")).to_be_visible()
    expect(line).to_contain_text("client.messages.create(")
    bench.show("Code")
    bench.run()
    expect(bench.page.locator(".pane-switch")).to_contain_text("Lesson")


def test_a_double_click_opens_the_panel_once_and_moves_twice(open_browser, site, start_return):
    bench = open_browser(site, width=360).sign_up().open()
    bench.show("Code")
    bench.run(start_return.solution.main)
    # The second press lands on the panel, which has taken the button's place.
    bench.page.get_by_role("button", name="Step through").dblclick()
    stepper = Stepper(bench)
    expect(stepper.slider).to_be_focused()
    assert bench.page.evaluate("getSelection().isCollapsed")

    stepper.panel.get_by_role("button", name="Forward").click(click_count=3)
    stepper.panel.get_by_role("button", name="Back").dblclick()
    assert stepper.slider.input_value() == "1"
    stepper.panel.get_by_role("button", name="Forward").dblclick()
    assert stepper.slider.input_value() == "3"
    stepper.panel.get_by_role("heading", name="Call stack").dblclick(position={"x": 5, "y": 5})
    assert bench.page.evaluate("getSelection().toString()").strip() == "Call"


def test_the_keys_work_after_any_click_in_the_panel_and_a_run_keeps_the_focus(bench):
    bench.run("a = [(4,)]; a.append(a)\nb = '😀' * 99")
    stepper = Stepper(bench).open()
    for place in (stepper.panel.get_by_text("Keys:"), stepper.order_4):
        place.click()
        stepper.keys("ArrowRight")
    assert stepper.slider.input_value() == "2"
    assert stepper.variable("a").inner_text().endswith("[(4,), […]]")
    assert stepper.variable("b").inner_text().strip().endswith("😀…")

    stepper.keys("Control+Enter")
    expect(bench.page.get_by_role("group", name="The last run")).to_be_focused()


def test_a_panel_that_was_closed_while_it_loaded_is_not_begun_twice(bench):
    page, held = bench.page, []
    bench.run("a = 1\nb = 2")
    page.route("**/timeline/*", lambda route: held.append(route), times=1)
    press(page, "Step through")
    while not held:
        page.wait_for_timeout(20)
    press(page, "Close")
    stepper = Stepper(bench).open()
    stepper.keys("ArrowRight")
    with page.expect_event("requestfinished", lambda request: request == held[0].request):
        held[0].continue_()
    page.wait_for_timeout(100)
    assert stepper.slider.input_value() == "1"


def test_an_earlier_run_is_stepped_through_from_the_history(bench):
    bench.run("first = 1")
    bench.run("second = 2")
    stepper = Stepper(bench).open()
    stepper.order_4.evaluate("row => row.scrollIntoView()")
    press(bench.page, "History")
    dialog = bench.page.get_by_role("dialog")
    dialog.locator("summary").last.click()
    dialog.get_by_role("button", name="Step through").click()
    expect(stepper.slider).to_be_focused()
    assert stepper.panel.locator(".moment").evaluate("moment => moment.scrollTop") == 0
    expect(stepper.panel.locator("mark")).to_contain_text("first = 1")
    assert bench.code == "second = 2"


def test_what_cannot_be_stepped_through_says_why(bench):
    bench.run("print(")
    press(bench.page, "Step through")
    panel = Stepper(bench).panel
    expect(panel).to_contain_text("There is no line to step through.")

    bench.run("print(1)")
    bench.page.route("**/steps/", lambda route: route.abort())
    press(bench.page, "Step through")
    expect(panel).to_contain_text("cannot be reached")
    bench.page.unroute("**/steps/")
    bench.page.context.clear_cookies(name=re.compile("sessionid"))
    press(bench.page, "Step through")
    expect(panel).to_contain_text("Your sign-in has expired")
