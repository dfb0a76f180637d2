import re

import pytest
from playwright.sync_api import expect

from lessons.catalog import playground
from tests.browser.test_playground import begin
from tests.browser.workbench import press
from tests.support.programs import edited


def open_entry(page, number):
    press(page, "History")
    page.locator("#dialog summary").nth(number).press("Enter")


@pytest.mark.parametrize("width", [1440, 360])
def test_from_the_history_to_the_step_where_two_runs_part(
    open_browser, site, audit, start_return, width
):
    bench = open_browser(site, width=width, height=700).sign_up().open()
    page, right = bench.page, start_return.solution.main
    for code in (
        edited(right, "for a shipped order", "for any order"),
        edited(right, "    db.commit()\n", ""),
        right,
    ):
        bench.show("Code")
        bench.run(code)
    bench.show("Code")
    open_entry(page, 0)
    page.get_by_role("link", name="Compare with the run before").press("Enter")
    expect(page.get_by_role("heading", name="The runs part here")).to_be_focused()
    expect(page.locator(".parting .step")).to_contain_text("shop.db changed")
    expect(page.locator(".parting .step")).to_be_in_viewport(ratio=1)
    expect(page.locator(".is-numbered ins").first).to_contain_text("db.commit()")
    page.locator(".agreeing > summary").first.press("Enter")
    audit(page)

    page.get_by_role("link", name="Change run A").click()
    expect(page.get_by_role("heading", name="Choose a run")).to_be_visible()
    audit(page)
    page.locator(".rows a").last.click()
    expect(page.locator(".parting .path")).to_have_text("tools → start_return → description")
    expect(page.locator(".parting mark")).to_have_text(["any", "a shipped"])
    expect(page.locator(".parting mark").last).to_be_in_viewport()
    one, other = (step.bounding_box() for step in page.locator(".parting .step").all())
    assert (one["y"] == other["y"]) == (width == 1440)
    audit(page)

    page.get_by_role("link", name="step 1 of run B").click()
    expect(page).to_have_url(re.compile("#step-1$"))
    expect(page.locator("#step-1")).to_be_in_viewport()


def test_two_runs_of_a_project_are_chosen_in_the_dialog(visitor, audit):
    bench, page = visitor.sign_up(), visitor.page
    begin(bench, "Kitchen")
    bench.run(playground.templates()["anthropic"].program.main)
    page.get_by_label("Have the model misbehave").select_option("unknown_tool")
    bench.run()
    open_entry(page, 1)
    page.get_by_role("button", name="Compare with another").press("Enter")
    expect(page.get_by_role("heading", name="Choose a run")).to_be_focused()
    audit(page, "#dialog")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".circumstances")).to_contain_text("The faults differ")
    expect(page.get_by_role("link", name="The code is the same")).to_be_visible()
    expect(page.locator(".parting")).to_contain_text("A fault was asked for: unknown tool")
    audit(page)
