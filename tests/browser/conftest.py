import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.workbench import Workbench
from tests.support.programs import missing, need
from tests.support.site import PASSWORD, ROOT, Site

CLASSROOM_HOST = f"{socket.gethostname().lower().partition('.')[0]}.local"
AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
AUDIT = """async (within) => {
    const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const { violations } = await axe.run(within, { runOnly: tags, preload: false });
    return violations.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html}`));
}"""
MAKE_TEACHER = f"""
from tutor import roles
teacher = User.objects.create_user("teacher@example.com", "{PASSWORD}")
roles.make_staff([teacher], roles.AUTHORS)
roles.make_staff([teacher], roles.INSTRUCTORS)
"""

# Other tests share the cores, and some of these wait for a worker to start.
TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="package")
def browser():
    path = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        flags = ["--disable-quic", f"--host-resolver-rules=MAP {CLASSROOM_HOST} 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=[*flags, "--no-proxy-server"])


@pytest.fixture
def open_browser(browser):
    """Opens a site in a new profile. Any script error on its pages fails the test."""
    contexts, errors = [], []

    def open_at(site, width=1440, height=900, **options):
        context = browser.new_context(
            base_url=site.url, viewport={"width": width, "height": height}, **options
        )
        context.set_default_timeout(TIMEOUT_MS)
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


@pytest.fixture
def audit():
    """Checks the page as it stands, in both themes."""
    if not AXE.exists():
        missing("axe-core is not installed: `make bundle` installs it")

    def check(page, within="html"):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            page.wait_for_function(
                "() => !document.getAnimations().some(a => a.transitionProperty)"
            )
            assert page.evaluate(AUDIT, within) == [], (page.url, theme)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    return check


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("school")) as site:
        site.shell(MAKE_TEACHER)
        yield site
