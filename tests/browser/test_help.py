import zipfile

from playwright.sync_api import expect


def test_hints_open_one_at_a_time_stay_open_and_cost_nothing(bench, start_return):
    assert "already have a function" not in bench.page.content()
    for number in (1, 2):
        bench.page.get_by_role("button", name=f"Open hint {number} of 5").click()
        expect(bench.page.locator("#hint-list .hint")).to_have_count(number)
    bench.page.reload()
    expect(bench.page.locator("#hint-list .hint")).to_have_count(2)
    expect(bench.page.get_by_text("30 of 30 messages left")).to_be_visible()


def test_the_solution_opens_after_real_attempts_as_a_difference(bench, start_return):
    def compare():
        bench.page.keyboard.press("Escape")
        bench.page.get_by_role("button", name="Compare with the solution").click()
        return expect(bench.page.locator("dialog"))

    for code in (
        start_return.starter.main,
        start_return.starter.main + "# a comment",
        "a = 1",
        "a  =  1",
    ):
        bench.run(code)
    compare().to_contain_text("2 to go")
    bench.page.keyboard.press("Escape")
    bench.run("a = 2")
    bench.run(start_return.solution.main.replace("    db.commit()\n", ""))
    compare().to_contain_text("one right program")
    expect(bench.page.locator("dialog ins")).to_have_text(["+     db.commit()"])


def test_an_example_runs_with_one_click_and_leaves_the_draft_alone(bench):
    bench.write("mine = 1")
    example = bench.page.locator(".example").last
    example.get_by_role("button", name="Run this example").click()
    expect(example.locator(".result")).to_have_text("293.15")
    assert bench.code == "mine = 1"
    expect(bench.verdict).to_have_count(0)


def test_a_download_holds_what_was_just_typed(bench):
    bench.write("import anthropic  # mine")
    with bench.page.expect_download() as download:
        bench.page.get_by_role("link", name="Download").click()
    project = zipfile.ZipFile(download.value.path())
    assert project.read("start-return/main.py") == b"import anthropic  # mine"
