from playwright.sync_api import expect

from lessons.catalog.folders import TEMPLATE, find_lesson
from tests.browser.workbench import press, write_in
from tests.support.programs import edited


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def verify(page, outcome):
    press(page, "Save and verify")
    expect(page.locator(".outcome h2")).to_contain_text(outcome, timeout=90_000)


def test_a_lesson_from_its_first_word_to_a_classs_grid_and_back(open_browser, school, audit):
    solution = find_lesson(str(TEMPLATE)).solution.main
    page = open_browser(school).sign_in("teacher@example.com").page
    page.goto("/admin/catalog/lesson/add/")
    page.get_by_label("Title:").press_sequentially("Skies above")
    page.get_by_label("Track:").select_option(label="Pydantic AI")
    write_in(page.locator(".field-solution .cm-content"), edited(solution, "not in", "in"))
    verify(page, "cannot be published")
    expect(page.locator(".verification-run[open]")).to_contain_text("It should pass")
    expect(page.get_by_role("button", name="Publish")).to_have_count(0)
    audit(page, "#content")
    learner = open_browser(school)
    assert learner.page.goto("/lessons/skies-above/").status == 404

    follow(page, "Mend it")
    write_in(page.locator(".field-solution .cm-content"), solution)
    press(page, "Add a mistake")
    page.keyboard.type("sunny")
    mistake = "# expect: The sky for Oslo\n" + edited(solution, "SKIES[city]", "'sunny'")
    write_in(page.locator(".field-mistakes .cm-content").last, mistake)
    press(page, "Save and preview")
    expect(page.get_by_role("heading", name="Skies above")).to_be_visible()
    press(page, "Run")
    expect(page.locator("#result .verdict")).to_contain_text("The sky for Oslo is None")
    follow(page, "Edit")
    verify(page, "is verified")
    expect(page.locator(".verification-run")).to_have_count(6)
    press(page, "Publish")
    lesson_in_admin = page.url.removesuffix("verification/")

    page.goto("/admin/classes/classroom/add/")
    page.get_by_label("Name:").fill("Tuesdays")
    page.locator("#id_assignments-0-lesson").select_option(label="Skies above")
    page.locator("#id_assignments-0-due").fill("2099-01-31")
    press(page, "Save")
    follow(page, "Open its grid and join link")
    learner.page.goto(page.locator("code.link").inner_text())
    audit(learner.page)
    follow(learner.page, "Sign up to join")
    learner.fill_in_account("Sign Up")
    press(learner.page, "Join the class")
    expect(learner.page.get_by_text("Due by the end of Saturday 31 January")).to_be_visible()
    follow(learner.page, "Skies above")
    learner.run(solution)
    expect(learner.verdict).to_contain_text("Passed")

    page.reload()
    row = page.get_by_role("row", name=learner.email)
    expect(row).to_contain_text("1 of 1")
    expect(row).to_contain_text("1 attempt")
    audit(page)
    page.goto(f"{lesson_in_admin}stuck/")
    audit(page, "#content")

    follow(page, "Edit")
    page.get_by_label("Title:").fill("A worse title")
    verify(page, "is verified")
    expect(page.get_by_text("Programs regraded: 1. No verdict would change.")).to_be_visible()
    press(page, "Publish")
    learner.page.reload()
    expect(learner.page.get_by_role("heading", name="A worse title")).to_be_visible()
    follow(page, "Revisions")
    page.get_by_role("row", name="Was published").get_by_role("link").click()
    press(page, "Restore")
    learner.page.reload()
    expect(learner.page.get_by_role("heading", name="Skies above")).to_be_visible()
    expect(learner.page.locator(".eyebrow")).to_contain_text("Passed")
