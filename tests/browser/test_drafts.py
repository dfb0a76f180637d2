import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench


def state(bench):
    return expect(bench.page.locator("#save-state"))


def saved(bench, code):
    bench.write(code)
    state(bench).to_have_text("Saved")


def another_tab(bench):
    return Workbench(bench.page.context.new_page()).open()


def restore(bench, words):
    bench.page.get_by_role("button", name="History").click()
    bench.page.locator("dialog summary", has_text=words).first.click()
    bench.page.get_by_role("button", name="Restore").click()


def test_a_draft_survives_a_reload_a_closed_tab_and_a_change_of_device(bench, open_browser, site):
    bench.write("typed = 'just now'")
    bench.page.reload()
    expect(bench.editor).to_have_text("typed = 'just now'")

    bench.write("typed = 'and closed'")
    bench.page.close()
    tab = another_tab(bench)
    expect(tab.editor).to_have_text("typed = 'and closed'")

    saved(tab, "")
    assert open_browser(site).sign_in(bench.email).open().code == ""


@pytest.mark.parametrize("then_reload", [False, True])
def test_a_save_whose_answer_was_lost_is_no_conflict(bench, then_reload):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    bench.page.route("**/draft/", lose_the_answer)
    bench.write("first = 1")
    state(bench).to_contain_text("Offline")
    bench.page.unroute_all(behavior="wait")
    bench.write("second = 2")
    if then_reload:
        bench.page.reload()
    saved(bench, "third = 3")
    expect(another_tab(bench).editor).to_have_text("third = 3")


def test_a_visitors_draft_stays_in_the_browser_and_follows_them_in(visitor):
    visitor.open().write("mine = 1")
    state(visitor).to_have_text("Signed out: kept in this browser")
    visitor.page.reload()
    expect(visitor.editor).to_have_text("mine = 1")
    visitor.sign_up().open()
    expect(visitor.editor).to_have_text("mine = 1")
    state(visitor).to_have_text("Saved")


def test_work_done_offline_is_saved_on_return(bench, open_browser, site):
    bench.page.context.set_offline(True)
    bench.write("offline = True")
    state(bench).to_have_text("Offline: kept in this browser")
    bench.page.context.set_offline(False)
    state(bench).to_have_text("Saved")
    assert open_browser(site).sign_in(bench.email).open().code == "offline = True"


def test_work_done_after_a_sign_in_expired_comes_back(bench):
    saved(bench, "before = 1")
    bench.page.context.clear_cookies()
    bench.write("after = 2")
    state(bench).to_have_text("Signed out: kept in this browser")
    bench.sign_in(bench.email).open()
    expect(bench.editor).to_have_text("after = 2")
    expect(bench.page.locator("#conflict")).to_be_hidden()


def test_two_tabs_never_overwrite_each_other_in_silence(bench):
    other = another_tab(bench)
    saved(bench, "tab = 'first'")
    other.write("tab = 'second'")
    other.page.get_by_role("button", name="Load the other").click()
    expect(other.editor).to_have_text("tab = 'first'")

    restore(other, "Kept before it was replaced")
    expect(other.editor).to_have_text("tab = 'second'")
    state(other).to_have_text("Saved")

    bench.write("tab = 'third'")
    bench.page.get_by_role("button", name="Keep this one").click()
    state(bench).to_have_text("Saved")
    expect(another_tab(bench).editor).to_have_text("tab = 'third'")


def test_a_visitors_two_tabs_are_told_of_each_other(visitor):
    other = another_tab(visitor.open())
    visitor.write("tab = 1")
    expect(other.page.locator("#conflict")).to_be_visible()


def test_a_run_can_be_compared_and_restored(bench):
    bench.run("print('old')")
    bench.write("print('new')")
    bench.page.get_by_role("button", name="History").click()
    bench.page.locator("dialog summary", has_text="Run: failed").click()
    expect(bench.page.locator(".differences del")).to_have_text("- print('new')")
    expect(bench.page.locator(".differences ins")).to_have_text("+ print('old')")
    bench.page.get_by_role("button", name="Restore").click()
    assert bench.code == "print('old')"


def test_a_reset_can_be_undone_at_once_or_after_a_reload(bench, start_return):
    bench.write("precious = True")
    bench.page.get_by_role("button", name="Reset", exact=True).click()
    assert bench.code == start_return.starter
    bench.page.get_by_role("button", name="Undo").click()
    assert bench.code == "precious = True"

    bench.page.get_by_role("button", name="Reset", exact=True).click()
    state(bench).to_have_text("Saved")
    bench.page.reload()
    restore(bench, "Kept before it was replaced")
    assert bench.code == "precious = True"


def test_a_tracks_progress_can_be_reset(bench, start_return):
    bench.run(start_return.solution)
    state(bench).to_have_text("Saved")
    bench.page.goto("/")
    bench.page.get_by_role("link", name="Reset this track").click()
    bench.page.get_by_role("button", name="Reset").click()
    expect(bench.page.get_by_text("is reset")).to_be_visible()
    expect(bench.page.get_by_role("img", name="Passed")).to_have_count(0)
    assert bench.open().code == start_return.starter
    restore(bench, "Passed")
    assert bench.code == start_return.solution
