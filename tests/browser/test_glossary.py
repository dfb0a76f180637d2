import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("width", [1440, 320])
def test_a_term_shows_its_entry_on_hover_and_on_focus(open_browser, site, audit, width):
    page = open_browser(site, width, 800).page
    page.goto("/lessons/agent-loop/")
    term, entry = page.locator("[aria-describedby=term-cap]"), page.locator("#term-cap")
    term.hover()
    expect(entry).to_be_in_viewport(ratio=1)
    page.mouse.move(0, 0)
    expect(entry).to_be_hidden()
    term.focus()
    expect(entry).to_be_visible()
    audit(page, "#term-cap")
    page.keyboard.press("Escape")
    expect(entry).to_be_hidden()

    page.get_by_role("link", name="Glossary").click()
    page.get_by_label("Search the glossary").fill("idempotant")
    page.keyboard.press("Enter")
    expect(page.locator(".glossary-entry h2").first).to_have_text("idempotent")
    audit(page)
