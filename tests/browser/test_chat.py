from playwright.sync_api import expect

from tests.support.provider import WAIT


def test_the_coach_is_labelled_and_explains_the_last_run(bench):
    expect(bench.page.get_by_text("Built-in coach, not a language model")).to_be_visible()
    expect(bench.page.get_by_text("30 of 30 messages left")).to_be_visible()
    bench.run()
    bench.ask("What is wrong?")
    expect(bench.last_reply).to_contain_text("no function named start_return")
    expect(bench.page.get_by_text("29 of 30 messages left")).to_be_visible()


def test_at_the_limit_the_message_is_kept_and_run_and_hints_work(bench, site):
    for left in range(29, -1, -1):
        bench.ask("Help")
        expect(bench.page.locator(".allowance")).to_contain_text(f"{left} of 30 messages left")
    bench.ask("One more?")
    expect(bench.page.locator("[data-chat-notice]")).to_contain_text("used all 30 tutor messages")
    expect(bench.message_box).to_have_value("One more?")

    bench.run()
    expect(bench.verdict).to_contain_text("Not passed yet")
    bench.page.locator(".reading").get_by_role("button", name="Open hint 1").click()
    expect(bench.page.locator(".reading").get_by_text("Take the steps in order")).to_be_visible()

    site.manage("set_plan", bench.email, "pro")
    bench.message_box.press("Enter")
    expect(bench.page.locator(".allowance")).to_have_text("PRO: no message limit")


def test_a_models_reply_streams_and_ends_as_safe_markdown(open_browser, site_with_model, provider):
    provider.pieces = ["Look at ", WAIT, "**this** <img src=x onerror=alert(1)> ![a](http://h/a)"]
    bench = open_browser(site_with_model).sign_up().open()
    bench.ask("Where?")
    expect(bench.last_reply).to_have_text("Look at")
    provider.go_on.set()
    expect(bench.last_reply.locator("strong")).to_have_text("this")
    expect(bench.last_reply.locator("img")).to_have_count(0)


def test_ask_about_this_starts_a_question_and_the_replys_links_are_followed(bench, start_return):
    bench.run(start_return.solution.replace("db.commit()", "pass"))
    bench.verdict.get_by_role("button", name="Ask about this").click()
    bench.page.keyboard.press("Enter")
    bench.last_reply.get_by_role("link", name="line 19").click()
    expect(bench.page.locator(".cm-activeLine")).to_have_text("def start_return(order_id):")

    bench.page.get_by_role("tab", name="Trace").click()
    bench.page.locator("#step-3 summary").click()
    bench.page.get_by_role("button", name="Ask about this step").click()
    bench.page.keyboard.press("Enter")
    expect(bench.last_reply).to_contain_text("asked your program to run lookup_order")
    bench.last_reply.get_by_role("link", name="step 3").click()
    expect(bench.page.locator("#step-3 summary")).to_be_focused()


def test_a_failed_reply_can_be_retried_and_a_slow_one_stopped(
    open_browser, site_with_model, provider
):
    bench = open_browser(site_with_model).sign_up().open()
    provider.status = 429
    bench.ask("Where?")
    expect(bench.page.locator("[data-chat-notice]")).to_contain_text("is too busy")
    expect(bench.page.get_by_text("30 of 30 messages left")).to_be_visible()

    provider.status, provider.pieces = 200, ["First words ", WAIT, "and more"]
    bench.page.get_by_role("button", name="Try again").click()
    expect(bench.last_reply).to_have_text("First words")
    bench.page.get_by_role("button", name="Stop").click()
    expect(bench.last_reply).to_have_text("First words [stopped]")


def test_run_live_shows_a_real_models_answer(open_browser, site_with_model, provider):
    bench = open_browser(site_with_model).sign_up().open()
    bench.page.get_by_role("button", name="Run live").click()
    expect(bench.verdict).to_contain_text("With a real model")
    expect(bench.output).to_contain_text("Answer: Which rows")
