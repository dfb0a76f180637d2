"""An author's and an instructor's text, when they stray."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import press, write_in
from tests.support.site import PASSWORD


@pytest.fixture
def teacher(open_browser, school):
    bench = open_browser(school, timezone_id="America/Los_Angeles").sign_in("teacher@example.com")
    bench.page.on("dialog", lambda dialog: dialog.accept())
    return bench


def edit(page, title):
    page.goto("/admin/catalog/lesson/")
    page.get_by_role("link", name=title, exact=True).click()
    expect(page.locator(".field-page .cm-content")).to_be_visible()
    return page.locator(".field-page .cm-content")


def stored_page(school, slug):
    return school.shell(f"print(Lesson.objects.get(slug='{slug}').latest.source.page)")


def test_after_back_what_is_seen_is_what_is_saved(teacher, school):
    page = teacher.page
    editor = edit(page, "Start a return")
    write_in(editor, "My afternoon's work")
    page.locator(".field-others [data-add]").click()
    page.keyboard.type("fresh")
    page.get_by_role("link", name="Revisions").click()
    page.go_back()
    expect(editor).to_have_text("My afternoon's work")
    press(page, "Discard it")
    expect(editor).to_contain_text("Coding Tutorial")
    expect(page.locator("summary", has_text="fresh")).to_have_count(0)
    press(page, "Undo")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(page.locator("#kept-edits")).to_be_hidden()
    expect(page.locator("summary", has_text="fresh.py")).to_be_visible()
    assert stored_page(school, "start-return") == "My afternoon's work"


@pytest.mark.parametrize("cookies", ["sessionid", "."])
def test_a_form_sent_after_the_sign_in_expired_is_not_lost(teacher, school, cookies):
    page, text = teacher.page, f"Written late, without {cookies}"
    editor = edit(page, "Whose order is it?")
    write_in(editor, text)
    page.context.clear_cookies(name=re.compile(cookies))
    press(page, "Save")
    expect(page.get_by_text("Your sign-in has expired.")).to_be_visible()
    if cookies == ".":
        page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Email").fill(teacher.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    expect(editor).to_have_text(text)
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert stored_page(school, "whose-order") == text


def test_edits_that_come_back_do_not_overwrite_a_colleagues(teacher, open_browser, school):
    write_in(edit(teacher.page, "The agent loop"), "Mine")
    teacher.page.goto("/")
    colleague = open_browser(school).sign_in(teacher.email).page
    write_in(edit(colleague, "The agent loop"), "Theirs")
    press(colleague, "Save")
    expect(colleague.get_by_text("Saved.")).to_be_visible()

    expect(edit(teacher.page, "The agent loop")).to_have_text("Mine")
    press(teacher.page, "Save")
    expect(teacher.page.get_by_text("Someone else saved this")).to_be_visible()
    press(teacher.page, "Save")
    expect(teacher.page.get_by_text("Saved.")).to_be_visible()
    expect(teacher.page.locator("#kept-edits")).to_be_hidden()


@pytest.mark.parametrize("pause", [0, 150])
def test_a_double_click_acts_once(teacher, school, pause):
    page, name, posts = teacher.page, f"Twice {pause}", []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))

    def double_click(label):
        page.get_by_role("button", name=label, exact=True).first.hover()
        for clicks in (1, 2):
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            page.wait_for_timeout(pause)

    page.goto("/admin/classes/classroom/add/")
    page.get_by_label("Name:").fill(name)
    double_click("Save")
    expect(page.get_by_role("row", name=name)).to_have_count(1)

    page.goto("/admin/catalog/lesson/add/")
    page.get_by_label("Title:").press_sequentially(name)
    page.get_by_label("Track:").select_option(label="Pydantic AI")
    double_click("Save and verify")
    expect(page.locator(".outcome h2")).to_contain_text("is verified", timeout=90_000)
    double_click("Publish")
    expect(page.locator(".messagelist li")).to_have_text([f"“{name}” is published."])
    assert len(posts) == 3


@pytest.mark.parametrize("width", [1440, 320])
def test_a_class_is_made_in_its_makers_zone_with_dates_in_words(teacher, school, audit, width):
    page, name = teacher.page, f"Evenings at {width}"
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("/admin/classes/classroom/add/")
    expect(page.get_by_label("Time zone:")).to_have_value("America/Los_Angeles")
    page.get_by_label("Name:").fill(name)
    page.get_by_role("button", name="Add another Assigned lesson").click()
    page.locator("#id_assignments-3-lesson").select_option(label="Start a return")
    page.locator("#id_assignments-3-due[type=date]").fill("2027-01-05")
    page.reload()
    expect(page.get_by_text(re.compile("Tuesday,? 5 January 2027"))).to_be_visible()
    press(page, "Save")
    page.get_by_role("row", name=name).get_by_role("link", name="Open its grid").click()

    school.shell(
        f"user = User.objects.create_user('{'a' * 64}@{'b' * 60}.{width}.example.com')\n"
        f"Classroom.objects.get(name='{name}').members.add(user)"
    )
    page.reload()
    expect(page.get_by_text("due 5 Jan 2027")).to_be_visible()
    assert page.get_by_role("rowheader").bounding_box()["width"] < min(width / 2, 330)
    audit(page)
