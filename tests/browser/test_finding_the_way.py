import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("width", [1440, 360])
def test_without_javascript_a_search_leads_from_a_lesson_to_a_section(open_browser, site, width):
    page = open_browser(site, width, 800, java_script_enabled=False).page
    page.goto("/lessons/first-call/")
    if width < 768:
        page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_role("searchbox", name="Search the course").fill("nearest rank")
    page.keyboard.press("Enter")
    expect(page.locator(".found mark").first).to_be_visible()
    page.get_by_role("link", name="The mean hides the slow answers").click()
    expect(page.get_by_role("heading", name="The mean hides the slow answers")).to_be_in_viewport()


@pytest.mark.parametrize("width", [1440, 320])
def test_a_learner_starts_at_a_later_track_and_continue_follows(open_browser, site, audit, width):
    bench = open_browser(site, width, 800).sign_up()
    page = bench.page
    page.locator(".map").get_by_role("link", name="A case study").click()
    page.get_by_role("link", name="Start A case study").click()
    title = page.get_by_role("heading", level=1).text_content()
    expect(bench.editor).to_be_attached()
    bench.show("Code")
    bench.run()
    page.goto("/")
    expect(page.get_by_role("link", name=f"Continue: {title}")).to_be_visible()
    expect(page.get_by_role("link", name="Behind an endpoint")).to_be_visible()
    expect(page.get_by_role("link", name="Start a return")).to_be_hidden()
    audit(page)
    for path in ("/search/", "/search/?q=tool+result", "/search/?q=zzzz", "/lessons/delegate/"):
        page.goto(path)
        audit(page)
