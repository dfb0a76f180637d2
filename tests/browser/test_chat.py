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
