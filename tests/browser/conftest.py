import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.workbench import Workbench
from tests.support.programs import need

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    path = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def open_browser(browser):
    """Opens a site in a new profile. Any script error on its pages fails the test."""
    contexts, errors = [], []

    def open_at(site, width=1440, height=900, **options):
        context = browser.new_context(
            base_url=site.url, viewport={"width": width, "height": height}, **options
        )
        context.on("weberror", lambda event: errors.append(event.error))
        context.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        contexts.append(context)
        return Workbench(context.new_page())

    yield open_at
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def visitor(open_browser, site):
    return open_browser(site)


@pytest.fixture
def bench(visitor):
    """A signed-in learner on the start-return lesson."""
    return visitor.sign_up().open()
