import re
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.browser.conftest import CLASSROOM_HOST
from tests.support.site import Site


def test_a_laptop_serves_a_room_by_plain_http_with_no_mail(open_browser, tmp_path, start_return):
    with Site(tmp_path, HOST="0.0.0.0") as site:
        shared = re.search(r"Agent Tutor is at (\S+)/ ", site.log)[1]
        assert "0.0.0.0" not in shared
        for url in re.findall(r"To share on this network: http://(\S+)/", site.log):
            assert site.learner().http.get("/", headers={"Host": url}).status_code == 200

        # By a name that is not loopback's, so that the browser withholds what it would in a room.
        room = SimpleNamespace(url=f"http://{CLASSROOM_HOST}:{site.settings['PORT']}")
        bench = open_browser(room).sign_up().open()
        assert not bench.page.evaluate("isSecureContext")
        bench.run(start_return.solution.main)
        expect(bench.verdict).to_contain_text("Passed")
        expect(bench.page.locator("#save-state")).to_have_text("Saved")
        bench.ask("What is a tool?")
        expect(bench.page.locator(".allowance")).to_contain_text("29 of 30")

        link = site.manage("reset_link", f" {bench.email.upper()}").stdout.strip()
        page = open_browser(room).page
        page.goto("/accounts/password/reset/")
        expect(page.get_by_text("This site sends no mail")).to_be_visible()
        page.goto(link.replace(shared, room.url))
        for box in page.locator("input[type=password]").all():
            box.fill("a new password, at last")
        page.get_by_role("button", name="Set password").click()
        expect(page.get_by_role("link", name="Sign in")).to_be_visible()
        page.goto(link.replace(shared, room.url))
        expect(page.get_by_text("link no longer works")).to_be_visible()
