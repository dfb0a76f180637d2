import re

import pytest
from playwright.sync_api import expect

from lessons.catalog.folders import find_lesson
from tests.browser.workbench import Workbench, press

ORDERING = '''
from typing import Literal

from pydantic_ai import Agent


def order(size: Literal["small", "large"], toppings: list[str], hot: bool, note: str | None = None):
    """Order a pizza.

    Args:
        size: How big it is.
    """
    print(size, toppings, hot, note)
    return "Ordered."


print(Agent("openai:gpt-5-mini", tools=[order]).run_sync("Hello!").output)
'''


def what_if(bench, step):
    bench.open_view("Trace")
    bench.page.locator(f"#step-{step} summary").click()
    bench.page.locator(f"#step-{step}").get_by_role("button", name="What if it had said…").click()
    expect(bench.page.locator("#reply-form")).to_be_visible()


def at_reply(page, number):
    expect(page.locator("#reply-title")).to_contain_text(f"Reply {number}")


@pytest.mark.parametrize("width", [1440, 360])
def test_a_right_program_refuses_a_cancelled_order_to_a_learner_who_plays_the_model(
    open_browser, site, audit, start_return, width
):
    bench = open_browser(site, width=width).sign_up().open()
    page = bench.page
    bench.show("Code")
    bench.run(start_return.solution.main)
    press(page, "Play the model")
    expect(page.locator(".seen")).to_contain_text("I want to return order 4.")
    press(page, "Call start_return")
    page.keyboard.type("six")
    page.keyboard.press("Enter")
    expect(page.get_by_label("order_id")).to_have_accessible_description(re.compile("whole number"))
    audit(page)
    page.get_by_label("order_id").fill("6")
    page.get_by_role("button", name="Send this reply").dblclick()

    at_reply(page, 2)
    expect(page.locator(".parts li").last).to_contain_text('"status": "cancelled"')
    audit(page)
    page.get_by_label("Text").fill("Order 6 was cancelled, so it cannot be returned.")
    page.locator(".parts li").last.click()
    page.keyboard.press("Control+Enter")

    expect(bench.verdict).to_contain_text("Finished, not graded")
    expect(bench.output).to_contain_text("'status': 'cancelled'")
    bench.verdict.get_by_role("link", name="2").click()
    expect(page.locator("#step-2")).to_contain_text("Written by you")
    expect(page.locator(".step.is-change")).to_have_count(0)
    audit(page)
    assert bench.code == start_return.solution.main


def test_what_was_typed_outlives_a_reload_back_and_a_sign_in(bench, start_return):
    page = bench.page
    bench.run(start_return.solution.main)
    press(page, "Play the model")
    page.get_by_label("Text").fill("One moment.")
    press(page, "Call lookup_order")
    page.keyboard.type("5")
    page.reload()
    expect(page.get_by_label("order_id")).to_have_value("5")

    page.context.clear_cookies(name=re.compile("sessionid"))
    press(page, "Send this reply")
    bench.fill_in_account("Sign In")
    expect(page.get_by_label("Text")).to_have_value("One moment.")
    press(page, "Send this reply")
    at_reply(page, 2)
    page.go_back()
    expect(page.get_by_label("order_id")).to_have_value("5")

    press(page, "Let the practice model answer")
    at_reply(page, 2)
    expect(page.locator(".parts li").last).to_contain_text('"id": 4')
    press(page, "Go back a turn")
    expect(page.get_by_label("order_id")).to_have_value("5")
    press(page, "Let the practice model finish")
    expect(bench.output).to_contain_text("I've started the return for order 4")

    bench.run()
    expect(page).to_have_url(re.compile("/start-return/$"))


def test_a_what_if_sends_something_broken_as_the_lesson_suggests(bench, audit):
    page = bench.open("tool-errors").page
    bench.run(find_lesson("tool-errors").solution.main)
    what_if(bench, 2)
    box = page.get_by_label("The reply as JSON")
    expect(box).to_have_value(re.compile("track_parcel"))
    press(page, "Use the form")
    expect(page.locator("#reply-error")).to_contain_text("can be sent as it is")
    box.fill('{"calls": [')
    press(page, "Run with this reply")
    expect(page.locator("#reply-error")).to_contain_text("not JSON, at line 1")
    expect(box).to_have_value('{"calls": [')
    audit(page)
    box.fill('{"calls": [{"name": "start_return", "arguments": {"order_id": [4, 5]}}]}')
    press(page, "Send it, and play on")
    expect(page.locator(".parts .is-error")).to_contain_text("start_return failed")
    press(page, "Let the practice model finish")
    expect(bench.output).to_contain_text("Order 4 is shipped. Order 5 is pending.")

    what_if(bench, 2)
    expect(page.get_by_label("The reply as JSON")).to_have_value(re.compile(r"4,\s+5"))


def test_a_what_if_begins_as_the_reply_was_each_time(bench, audit):
    page = bench.open("describe-a-tool").page
    bench.run(find_lesson("describe-a-tool").solution.main)
    what_if(bench, 2)
    expect(page.get_by_label("Text")).to_have_value("Let me look that up.")
    page.get_by_label("order_id").fill("99999999999999999999")
    press(page, "Call lookup_order")
    page.keyboard.type("5")
    press(page, "Run with this reply")
    expect(bench.output).to_contain_text("{'order_id': 99999999999999999999}")
    expect(bench.output).to_contain_text("{'order_id': 5}")
    audit(page)

    what_if(bench.open("describe-a-tool"), 2)
    expect(page.get_by_label("order_id")).to_have_value("4")


def test_a_projects_form_follows_the_schema_in_a_second_tab_too(bench, audit):
    bench.page.goto("/playground/")
    bench.page.locator("form.beginning .primary").click()
    bench.run(ORDERING)
    press(bench.page, "Play the model")
    at_reply(bench.page, 1)
    other = Workbench(bench.page.context.new_page())
    page = other.page
    page.goto(bench.page.url)
    press(page, "Call order")
    expect(page.get_by_label("size")).to_have_accessible_description("How big it is.")
    page.get_by_label("size").select_option("large")
    page.get_by_label("toppings").fill('["ham"]')
    page.get_by_label("hot").select_option("false")
    audit(page)
    press(page, "Write it as JSON")
    press(page, "Use the form")
    press(page, "Send this reply")
    expect(page.locator(".parts li").last).to_contain_text("Ordered.")
    press(page, "Let the practice model finish")
    expect(other.output).to_contain_text("large ['ham'] False None")


def test_a_preview_is_played_in_a_new_tab_and_keeps_its_code(open_browser, school, start_return):
    bench = open_browser(school).sign_in("teacher@example.com")
    page = bench.page
    page.goto("/admin/catalog/lesson/")
    page.get_by_role("link", name=start_return.manifest.title, exact=True).click()
    press(page, "Save and preview")
    bench.run(start_return.solution.main)
    with page.context.expect_page() as opened:
        press(page, "Play the model")
    opened.value.get_by_label("Text").fill("Not today.")
    press(opened.value, "Send this reply")
    expect(opened.value.locator("#view-output")).to_contain_text("Answer: Not today.")
    assert bench.code == start_return.solution.main
