"""An author's and an instructor's text, when they stray."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import NO_STORAGE, Workbench, press, write_in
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
    expect(page.get_by_role("columnheader", name="Author")).to_be_visible()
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

    editor = edit(teacher.page, "The agent loop")
    expect(editor).to_have_text("Theirs")
    press(teacher.page, "Bring them back")
    expect(editor).to_have_text("Mine")
    press(teacher.page, "Save")
    expect(teacher.page.get_by_text("Someone else saved this")).to_be_visible()
    press(teacher.page, "Save")
    expect(teacher.page.get_by_text("Saved.")).to_be_visible()
    expect(teacher.page.locator("#kept-edits")).to_be_hidden()


def test_a_tab_that_only_looked_leaves_nothing_behind(teacher):
    page = teacher.page
    editor = edit(page, "Your first call")
    write_in(editor, "Half done")
    with page.context.new_page() as other:
        expect(edit(other, "Your first call")).to_have_text("Half done")
    write_in(editor, "Finished")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator("#kept-edits")).to_be_hidden()

    write_in(editor, "A slip")
    page.reload()
    press(page, "Discard it")
    page.get_by_label("Summary:").fill("Something new")
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()


def test_discarding_in_one_tab_leaves_anothers_copy(teacher):
    page = teacher.page
    editor = edit(page, "Describe a tool")
    write_in(editor, "Mine")
    with page.context.new_page() as other:
        edit(other, "Describe a tool")
        press(other, "Discard it")
    page.wait_for_function("() => Object.keys(localStorage).some((key) => key.startsWith('edits'))")
    page.reload()
    expect(editor).to_have_text("Mine")


def test_only_what_was_changed_comes_back_and_to_its_own_row(teacher, school):
    id = school.shell(
        "room = Classroom.objects.create(name='Rows')\n"
        f"room.instructors.add(User.objects.get(email='{teacher.email}'))\n"
        "for day, lesson in enumerate(Lesson.objects.all()[:3], 1):\n"
        "    room.assignments.create(lesson=lesson, due=f'2027-01-0{day}')\n"
        "print(room.pk)"
    )
    page, rows = teacher.page, f"Assignment.objects.filter(classroom={id})"
    page.goto(f"/admin/classes/classroom/{id}/change/")
    page.locator("#id_assignments-2-due").fill("2027-03-03")
    school.shell(f"{rows}.first().delete()")
    page.reload()
    expect(page.get_by_text("did not save is back")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_text("changed successfully")).to_be_visible()
    assert school.shell(f"print(*(row.due for row in {rows}))") == "2027-01-02 2027-03-03"


def test_with_no_copy_in_the_browser_a_form_waits_for_the_sign_in(teacher, school):
    page = teacher.page
    page.add_init_script(NO_STORAGE)
    write_in(edit(page, "Hold a conversation"), "Unstored")
    page.context.clear_cookies()
    press(page, "Save")
    expect(page.get_by_text("Nothing was sent")).to_be_in_viewport()
    Workbench(page.context.new_page()).sign_in(teacher.email)
    press(page, "Save and preview")
    expect(page.get_by_text("A preview of revision")).to_be_visible()
    assert stored_page(school, "conversation") == "Unstored"


def test_the_figures_fit_a_small_phone(open_browser, school):
    school.shell(
        f"owner = User.objects.create_superuser('owner@example.com', '{PASSWORD}')\n"
        "owner.usage.create(expires_at=owner.date_joined)"
    )
    page = open_browser(school, width=320).sign_in("owner@example.com").page
    for path in ("accounts/usage", "catalog/lesson/stuck", "catalog/lesson/1/stuck", "status"):
        assert page.goto(f"/admin/{path}/").ok
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path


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
