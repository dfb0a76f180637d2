from playwright.sync_api import expect


def test_it_indents_matches_brackets_comments_completes_and_searches(visitor):
    page, keys = visitor.open().page, visitor.page.keyboard
    visitor.write("")
    keys.type("def weather_report():\nreturn (1")
    assert visitor.code == "def weather_report():\n    return (1)"
    expect(page.locator(".tok-keyword").first).to_have_text("def")
    expect(page.locator(".cm-matchingBracket")).to_have_count(2)

    keys.press("Control+/")
    assert visitor.code.endswith("    # return (1)")

    keys.press("Control+End")
    keys.type("\nweath")
    expect(page.get_by_role("option", name="weather_report")).to_be_visible()
    page.wait_for_timeout(200)  # The list ignores keys for a moment after it opens.
    keys.press("Tab")
    assert visitor.code.endswith("weather_report")

    keys.press("Control+f")
    keys.type("weather")
    expect(page.locator(".cm-searchMatch")).to_have_count(2)


def test_the_keyboard_can_always_leave_it(visitor):
    visitor.open().write("")
    visitor.page.keyboard.type("pri")
    expect(visitor.page.get_by_role("listbox")).to_be_visible()
    visitor.page.keyboard.press("Escape")
    visitor.page.keyboard.press("Tab")
    expect(visitor.editor).not_to_be_focused()
    assert visitor.code == "pri"


def test_the_failing_line_is_marked_and_an_old_result_is_marked_stale(bench):
    bench.run("first = 1\nsecond = missing\n")
    expect(bench.page.locator(".at-fault")).to_have_text("second = missing")
    stale = bench.page.get_by_text("Your code has changed since this run.")
    expect(stale).to_be_hidden()

    bench.verdict.get_by_role("link", name="Go to line 2").click()
    bench.page.keyboard.type(" ")
    assert bench.code == "first = 1\nsecond = missing \n"
    expect(stale).to_be_visible()
    bench.page.reload()
    expect(stale).to_be_visible()
