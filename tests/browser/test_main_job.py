from playwright.sync_api import expect

from tests.support.contract import NINE_LINES
from tests.support.site import Site
from tests.support.waiting import eventually


def test_a_learner_signs_up_fails_the_starter_and_passes_the_solution(visitor, start_return):
    page = visitor.sign_up().page
    page.get_by_role("link", name="Start a return", exact=True).click()
    for heading in ("Coding Tutorial", "Assignment", "Expected output", "Hint"):
        expect(page.get_by_role("heading", name=heading, exact=True)).to_be_attached()
    assert visitor.code == start_return.starter.main

    visitor.run()
    expect(visitor.verdict).to_contain_text("no function named start_return")
    expect(visitor.verdict).to_contain_text("Hint: Begin with step 1")

    visitor.run(start_return.solution.main)
    expect(visitor.verdict).to_contain_text("Passed")
    assert visitor.output.text_content() == NINE_LINES

    page.goto("/")
    expect(page.get_by_role("img", name="Passed")).to_have_count(1)


def test_a_visitor_who_presses_run_signs_up_and_comes_back_to_their_code(visitor):
    code = "\nprint('<b>mine</b> </textarea> é')\n"
    visitor.open().write(code)
    visitor.press_run()
    expect(visitor.page.get_by_text("Sign up to run your program")).to_be_visible()
    visitor.fill_in_account("Sign Up")
    expect(visitor.editor).to_contain_text("mine")
    assert visitor.code == code


def test_running_by_keyboard_keeps_the_text_the_cursor_and_undo(bench):
    keys = bench.page.keyboard
    bench.write("print(1)\n")
    bench.page.wait_for_timeout(600)  # Edits closer together than this are undone as one.
    keys.type("# ac")
    keys.press("ArrowLeft")
    bench.page.evaluate("window.notReloaded = true")
    keys.press("Control+Enter")
    expect(bench.output).to_contain_text("1")

    keys.type("b")
    assert bench.code == "print(1)\n# abc"
    keys.press("Control+z")
    keys.press("Control+z")
    assert bench.code == "print(1)\n"
    assert bench.page.evaluate("window.notReloaded")


def test_bad_programs_get_a_clear_message_and_stay_in_the_editor(bench):
    cases = {
        "": "Your program is empty",
        "def broken(:\n": "On line 1, there is a syntax error",
        "while True:\n    pass\n": "stopped at the time limit",
        "for n in range(50_000):\n    print(n)\n": "only the start and the end are kept",
        "# padding\n" * 7000: "over the size limit of 64 KiB",
    }
    for code, message in cases.items():
        bench.run(code)
        expect(bench.page.locator("#result")).to_contain_text(message)
        assert bench.code == code


def test_a_stopped_worker_is_named_and_the_run_ends_when_one_starts(
    open_browser, tmp_path, start_return
):
    with Site(tmp_path, "--no-worker") as site:
        worker = site.spawn("worker")
        eventually(site.is_healthy)
        bench = open_browser(site).sign_up().open()
        worker.terminate()
        worker.wait(30)

        bench.write(start_return.solution.main)
        bench.press_run()
        expect(bench.verdict).to_contain_text("No worker is running")
        assert bench.code == start_return.solution.main

        site.spawn("worker")
        expect(bench.verdict).to_contain_text("Passed")


def test_a_run_while_offline_says_so(bench):
    bench.page.context.set_offline(True)
    bench.press_run()
    expect(bench.page.locator("#trouble")).to_contain_text("cannot be reached")
