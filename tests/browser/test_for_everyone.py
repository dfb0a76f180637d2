import pytest
from playwright.sync_api import expect

from lessons.catalog.folders import BUNDLED_COURSE, find_lesson, read_course
from tests.support.programs import edited


@pytest.mark.parametrize("width", [1440, 375])
def test_no_page_breaks_wcag(open_browser, site, audit, start_return, width):
    bench = open_browser(site, width=width)
    page = bench.page
    for path in ("/", "/accounts/login/", "/accounts/signup/", "/lessons/start-return/", "/none/"):
        page.goto(path)
        audit(page)
    bench.sign_up()
    for path in (
        "/account/usage/",
        "/account/delete/",
        "/accounts/password/change/",
        "/lessons/start-return/reset/",
    ):
        page.goto(path)
        audit(page)

    bench.open()
    for code in (
        edited(start_return.solution.main, "json.dumps(result)", "result"),
        start_return.solution.main,
    ):
        bench.show("Code")
        bench.run(code)
        for tab in ("Database", "Trace", "Output"):
            bench.open_view(tab)
            audit(page)
    bench.show("Tutor")
    bench.ask("Why is there a commit?")
    expect(page.get_by_text("29 of 30 messages left")).to_be_visible()
    audit(page)
    bench.show("Code")
    page.get_by_role("button", name="History").click()
    page.locator("dialog summary").last.click()
    expect(page.locator(".differences")).to_be_visible()
    audit(page)
    page.get_by_role("link", name="Open its report").click()
    expect(page.get_by_role("heading", name="The program")).to_be_visible()
    audit(page)


@pytest.mark.parametrize(
    ("track", "width"), [("pydantic-ai", 1440), ("timezone-agent", 375), ("tool-use", 1440)]
)
def test_a_whole_track_can_be_worked_through(open_browser, site, track, width):
    [lessons] = [each.lessons for each in read_course(BUNDLED_COURSE) if each.slug == track]
    slugs = sorted(lessons, key=lambda slug: lessons[slug].manifest.order)
    bench = open_browser(site, width=width).sign_up().open(slugs[0])
    for slug in slugs:
        expect(bench.page.get_by_role("heading", level=1)).to_have_text(
            lessons[slug].manifest.title
        )
        assert bench.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        expect(bench.editor).to_be_attached()
        bench.show("Code")
        bench.run(lessons[slug].solution.main)
        expect(bench.verdict).to_contain_text("Passed")
        bench.verdict.get_by_role("link").click()
    bench.page.goto("/")
    expect(bench.page.get_by_text(f"{len(slugs)} of {len(slugs)} passed")).to_be_visible()


def test_by_keyboard_alone_a_run_and_a_reply_are_announced(bench):
    keys, announcer = bench.page.keyboard, bench.page.locator("#announcer[role=status]")

    def tab_to(target):
        for _ in range(60):
            if target.evaluate("element => element === document.activeElement"):
                return
            keys.press("Escape")
            keys.press("Tab")
        pytest.fail(f"Tab never reached {target}")

    keys.press("Control+Enter")
    expect(announcer).to_contain_text("Not passed yet")
    tab_to(bench.message_box)
    keys.type("Help\n")
    expect(announcer).to_contain_text("Your last run")
    tab_to(bench.page.get_by_role("tab", name="Output"))
    keys.press("ArrowRight")
    expect(bench.page.locator("#view-trace")).to_be_visible()


def test_markup_from_a_program_stays_text_under_a_strict_policy(bench, start_return):
    markup = "<img src=x onerror=alert(1)>"
    bench.run(edited(start_return.solution.main, "'returning'", f"'{markup}'"))
    expect(bench.page.locator(".verdict")).to_contain_text(markup)
    for tab in ("Output", "Trace", "Database"):
        bench.open_view(tab)
        expect(bench.page.get_by_role("tabpanel", name=tab)).to_contain_text(markup)
    expect(bench.page.locator("main img")).to_have_count(0)

    policy = bench.page.reload().headers["content-security-policy"]
    assert "script-src 'self';" in policy
    assert "unsafe" not in policy
    expect(bench.page.locator("script:not([src])")).to_have_count(0)


@pytest.mark.parametrize("slug", ["start-return", "case-study"])
def test_a_first_visit_moves_under_300_kb_from_this_site_alone(visitor, site, slug):
    visitor.open(slug)
    loads = visitor.page.evaluate(
        "performance.getEntries().filter(e => e.transferSize).map(e => [e.name, e.transferSize])"
    )
    assert all(name.startswith(site.url) for name, _ in loads)
    assert 100_000 < sum(size for _, size in loads) < 300_000


SPILLS = """() => [...document.querySelectorAll("body *")].filter((element) => {
    const { left, right, width } = element.getBoundingClientRect();
    const scrollers = "pre, .cm-scroller, .table, .suggestions, .unseen";
    const scrolls = element.parentElement.closest(scrollers);
    return width > 1 && !scrolls && (left < -1 || right > innerWidth + 1);
}).map((element) => element.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("width", [320, 390])
def test_nothing_spills_from_a_small_phone(open_browser, site, width):
    bench = open_browser(site, width=width, height=640).sign_up()
    page = bench.page
    for slug in ("start-return", "case-study", "typed-output"):
        lesson = find_lesson(slug)
        bench.open(slug)
        assert page.evaluate(SPILLS) == []
        for code in (lesson.mistakes[0].program.main, lesson.solution.main):
            bench.show("Code")
            bench.write(code)
            expect(page.locator("#save-state")).to_have_text("Saved")
            assert page.evaluate(SPILLS) == []
            assert page.locator(".toolbar").bounding_box()["height"] < 80
            bench.run()
            for tab in page.get_by_role("tab").all():
                tab.click()
                assert page.evaluate(SPILLS) == []
        bench.show("Tutor")
        assert page.evaluate(SPILLS) == []
