"""A project from its empty file to its download, and the pictures of a run."""

import zipfile

import pytest
from playwright.sync_api import expect

from lessons.catalog.folders import find_lesson


def write_files(bench, program):
    bench.show("Code")
    for name, text in program.items():
        if bench.tab(name).count():
            bench.tab(name).click()
        elif name != "main.py":
            bench.name_file("New file", name)
        bench.write(text)


@pytest.mark.parametrize("width", [1440, 360])
def test_a_failure_opens_its_conversation_and_a_pass_brings_tests(open_browser, site, audit, width):
    lesson = find_lesson("support-desk")
    bench = open_browser(site, width).sign_up().open("support-desk")
    page = bench.page
    [wrong] = [each for each in lesson.mistakes if "remembers_a_status" in each.name]
    assert bench.code == ""
    write_files(bench, wrong.program)
    bench.run()
    failure = page.locator(".scorecard .conversation.failed").first
    failure.locator("summary").first.click()
    expect(failure).to_contain_text(wrong.expected.replace("`", ""))
    expect(failure.get_by_text("The check calls").first).to_be_visible()
    audit(page, "#result")

    write_files(bench, lesson.solution)
    bench.run()
    expect(page.locator(".scorecard h3")).to_contain_text("9 of 9 requirements met")
    bench.show("Code")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    names = zipfile.ZipFile(download.value.path()).namelist()
    assert {"support-desk/SCORECARD.md", "support-desk/tests/replay.py"} <= set(names)


@pytest.mark.parametrize("slug", ["embeddings", "tracing", "long-conversations"])
def test_each_kind_of_picture_fits_a_phone_and_can_be_read_as_a_table(
    open_browser, site, audit, slug
):
    bench = open_browser(site, 360).sign_up().open(slug)
    write_files(bench, find_lesson(slug).solution)
    bench.run()
    expect(bench.page.locator(".picture tbody rect").first).to_be_visible()
    audit(bench.page, "#result")
