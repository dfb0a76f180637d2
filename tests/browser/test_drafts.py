import random
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import NO_STORAGE, Workbench
from tests.support.waiting import eventually


def state(bench):
    return expect(bench.page.locator("#save-state"))


def saved(bench, code):
    bench.write(code)
    state(bench).to_have_text("Saved")


def another_tab(bench):
    return Workbench(bench.page.context.new_page()).open()


def expire(bench):
    bench.page.context.clear_cookies(name=re.compile("sessionid"))


def lose_cookies(bench):
    bench.page.context.clear_cookies()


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


@pytest.mark.parametrize("ends", [expire, lose_cookies])
@pytest.mark.parametrize("then_reload", [False, True])
def test_an_expired_sign_in_is_named_and_leads_back_to_the_same_code(bench, ends, then_reload):
    page = bench.page
    saved(bench, "before = 1")
    ends(bench)
    bench.write("after = 2")
    state(bench).to_have_text("Signed out: kept in this browser")
    bench.press_run()
    expect(page.locator("#trouble")).to_contain_text("needs your sign-in")
    if then_reload:
        page.reload()
        expect(page.get_by_role("heading", name="Your code is safe")).to_be_visible()
        expect(bench.editor).to_be_hidden()
    expect(page.get_by_text("Your sign-in has expired.")).to_be_visible()
    page.get_by_role("link", name="Sign in again").click()
    bench.fill_in_account("Sign In")
    expect(bench.editor).to_have_text("after = 2")
    state(bench).to_have_text("Saved")
    expect(page.locator("#conflict")).to_be_hidden()


def test_signing_out_is_not_taken_for_an_expiry(bench):
    bench.page.get_by_role("button", name="Sign out").click()
    expect(bench.page.get_by_role("link", name="Sign up")).to_be_visible()
    expect(bench.open().editor).to_be_visible()
    expect(bench.page.get_by_text("Your sign-in has expired.")).to_be_hidden()


def test_on_a_shared_browser_code_goes_to_nobody_elses_account(bench, start_return):
    expire(bench)
    bench.write("private = 'A'")
    bench.press_run()
    expect(bench.page.locator("#trouble")).to_be_visible()

    other = another_tab(bench)
    other.page.get_by_role("button", name="Go on as a visitor").click()
    expect(other.editor).to_be_visible()
    assert other.sign_up().open().code == start_return.starter.main
    bench.press_run()
    expect(bench.page.get_by_text("Another account has signed in")).to_be_visible()
    assert "private" not in other.page.request.get("/account/export/").text()

    other.page.get_by_role("button", name="Sign out").click()
    expect(other.page.get_by_role("link", name="Sign up")).to_be_visible()
    expect(other.sign_in(bench.email).open().editor).to_have_text("private = 'A'")


@pytest.mark.parametrize("choice", ["Keep this one", "Load the other"])
def test_code_typed_signed_out_meets_the_saved_draft_as_a_choice(bench, open_browser, site, choice):
    saved(bench, "at_home = 1")
    away = open_browser(site).open()
    away.write("elsewhere = 2")
    away.press_run()
    away.page.wait_for_url("**/accounts/signup/**")
    away.page.get_by_role("link", name="sign in").click()
    away.email = bench.email
    away.fill_in_account("Sign In")
    expect(away.page.locator("#conflict")).to_be_visible()
    away.page.reload()
    expect(away.editor).to_have_text("elsewhere = 2")
    assert bench.open().code == "at_home = 1"
    away.page.get_by_text("See the other").click()
    expect(away.page.locator("#conflict pre")).to_have_text("at_home = 1")

    away.page.get_by_role("button", name=choice).click()
    state(away).to_have_text("Saved")
    chosen = away.code
    assert (chosen == "elsewhere = 2") is (choice == "Keep this one")
    restore(away, "Kept before it was replaced")
    assert {chosen, away.code} == {"at_home = 1", "elsewhere = 2"}


def test_a_stale_tab_says_so_and_downloads_what_it_shows(bench):
    saved(bench, "old = 1")
    saved(another_tab(bench), "new = 2")
    state(bench).to_contain_text("Two versions")
    with bench.page.expect_download() as download:
        bench.page.get_by_role("link", name="Download").click()
    assert zipfile.ZipFile(download.value.path()).read("start-return/main.py") == b"old = 1"


def test_a_tab_hears_of_another_device_when_it_is_used_again(bench, open_browser, site):
    saved(bench, "old = 1")
    saved(open_browser(site).sign_in(bench.email).open(), "new = 2")
    bench.page.evaluate("dispatchEvent(new Event('focus'))")
    state(bench).to_contain_text("Two versions")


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
    assert bench.code == start_return.starter.main
    bench.page.get_by_role("button", name="Undo").click()
    assert bench.code == "precious = True"

    bench.page.get_by_role("button", name="Reset", exact=True).click()
    state(bench).to_have_text("Saved")
    bench.page.reload()
    restore(bench, "Kept before it was replaced")
    assert bench.code == "precious = True"


def test_a_tracks_progress_can_be_reset(bench, start_return):
    bench.run(start_return.solution.main)
    state(bench).to_have_text("Saved")
    bench.page.goto("/")
    bench.page.get_by_role("link", name="Reset this track").click()
    bench.page.get_by_role("button", name="Reset").click()
    expect(bench.page.get_by_text("is reset")).to_be_visible()
    expect(bench.page.get_by_role("img", name="Passed")).to_have_count(0)
    assert bench.open().code == start_return.starter.main
    restore(bench, "Passed")
    assert bench.code == start_return.solution.main


def test_a_visitors_reset_can_be_undone_after_a_reload_and_after_signing_up(visitor, start_return):
    visitor.open().write("precious = True")
    visitor.page.get_by_role("button", name="Reset", exact=True).click()
    visitor.page.reload()
    expect(visitor.editor).to_contain_text("import")
    restore(visitor, "Kept in this browser")
    assert visitor.code == "precious = True"

    visitor.page.get_by_role("button", name="Reset", exact=True).click()
    assert visitor.sign_up().open().code == start_return.starter.main
    eventually(lambda: "precious" in visitor.page.request.get("/account/export/").text())


def test_copies_that_0_1_left_in_the_browser_are_taken_up(bench):
    data = bench.page.locator("#program").evaluate("form => ({ ...form.dataset })")
    prefix = f"draft:{data['user']}:{data['lesson']}:"
    copies = {
        f"{prefix}abc": {
            "code": "unsaved = 1",
            "version": 0,
            "unanswered": [],
            "at": 1700000000000,
        },
        f"{prefix}abc:1700000000000": {"code": "replaced = 2", "at": 0},
    }
    for key, copy in copies.items():
        bench.page.evaluate("([k, v]) => localStorage.setItem(k, JSON.stringify(v))", [key, copy])
    expect(bench.open().editor).to_have_text("unsaved = 1")
    state(bench).to_have_text("Saved")
    restore(bench, "Kept before it was replaced")
    assert bench.code == "replaced = 2"


@pytest.mark.parametrize("seed", range(2))
def test_random_straying_on_the_real_site_loses_no_word(bench, open_browser, site, seed):
    """The sequences of tests/drafts, fewer and with nothing simulated."""
    chance, words = random.Random(seed), []
    tabs = [bench, another_tab(bench), open_browser(site).sign_in(bench.email).open()]

    def type_a_word(tab):
        words.append(f"word{len(words)}_")
        tab.write(f"{tab.code}{words[-1]}\n")

    def choose(tab):
        button = chance.choice(["mine", "theirs"])
        tab.page.evaluate(
            f"document.querySelector('#conflict:not([hidden]) [data-choose={button}]')?.click()"
        )

    def come_back(tab):
        tab.page.context.set_offline(False)
        if not any("sessionid" in cookie["name"] for cookie in tab.page.context.cookies()):
            tab.sign_in(bench.email)
        tab.open()

    actions = [
        *[type_a_word] * 3,
        *(choose, choose, come_back, expire),
        lambda tab: tab.page.wait_for_timeout(800),
        lambda tab: tab.page.context.set_offline(chance.random() < 0.6),
        lambda tab: tab.page.get_by_role("button", name="Reset", exact=True).click(),
    ]
    for _ in range(40):
        chance.choice(actions)(chance.choice(tabs))

    def all_are_in_the_account():
        for tab in tabs:
            come_back(tab)
            choose(tab)
            tab.page.wait_for_timeout(300)
        held = bench.page.request.get("/account/export/").text()
        return all(word in held for word in words)

    assert len(words) > 5
    eventually(all_are_in_the_account)


def test_a_form_left_open_does_not_act_for_the_next_account(bench):
    bench.page.goto("/lessons/start-return/reset/")
    expire(bench)
    other = Workbench(bench.page.context.new_page()).sign_up().open()
    saved(other, "theirs = 1")
    bench.page.get_by_role("button", name="Reset").click()
    expect(bench.page.get_by_role("heading", name="That form has expired")).to_be_visible()
    assert other.open().code == "theirs = 1"


def test_a_visitors_tab_joins_the_account_that_signs_in_beside_it(visitor):
    visitor.open().write("mine = 1")
    Workbench(visitor.page.context.new_page()).sign_up()
    state(visitor).to_have_text("Saved")
    assert visitor.code == "mine = 1"


def test_a_question_to_the_tutor_outlasts_an_expired_sign_in(bench):
    expire(bench)
    bench.ask("Why a commit?")
    bench.page.get_by_role("link", name="Sign in again").click()
    bench.fill_in_account("Sign In")
    expect(bench.message_box).to_have_value("Why a commit?")
    bench.message_box.press("Enter")
    expect(bench.page.get_by_text("29 of 30 messages left")).to_be_visible()
    expect(bench.open().message_box).to_have_value("")


def test_a_browser_that_stores_nothing_is_promised_nothing(visitor):
    page = visitor.page
    page.add_init_script(NO_STORAGE)
    visitor.sign_up().open()
    expire(visitor)
    visitor.write("precious = 1")
    page.get_by_role("button", name="Reset", exact=True).click()
    visitor.write("later = 2")
    visitor.press_run()
    state(visitor).to_have_text("Signed out: NOT saved")
    expect(page.locator("#trouble")).to_contain_text("keeps no copy")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    other = Workbench(opened.value)
    other.email = visitor.email
    other.fill_in_account("Sign In")
    state(visitor).to_have_text("Saved")
    assert "precious" in page.request.get("/account/export/").text()
