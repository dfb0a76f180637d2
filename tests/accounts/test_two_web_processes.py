import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.contract import NINE_LINES
from tests.support.provider import WAIT
from tests.support.site import PASSWORD, Learner, Site, reply_text
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def two_sites(tmp_path_factory, _provider):
    first = Site(tmp_path_factory.mktemp("two"), TUTOR_TIMEOUT_SECONDS="600", **_provider.settings)
    with first, first.another_web_process() as second:
        yield first, second


def test_the_limit_on_guessing_holds_across_processes(two_sites):
    email = two_sites[0].learner().email
    for site in [*two_sites, *two_sites, two_sites[0]]:
        Learner(site.url, email).sign_in("a wrong guess")
    assert "Too many failed login attempts" in Learner(two_sites[1].url, email).sign_in().text


@pytest.mark.parametrize("page", ["signup", "login"])
def test_a_class_behind_one_address_gets_in_at_the_same_moment(two_sites, page):
    emails = [f"{page}{number}@example.com" for number in range(80)]
    if page == "login":
        two_sites[0].shell(
            f"first = User.objects.create_user('first@example.com', '{PASSWORD}')\n"
            f"for email in {emails}: User.objects.create(email=email, password=first.password)"
        )
    together = threading.Barrier(len(emails), timeout=120)

    def enter(site, email):
        pupil, path = Learner(site.url), f"/accounts/{page}/"
        # The last answer waits for 80 password hashes, which take a slow machine minutes.
        pupil.http.timeout = 600
        pupil.http.get(path)
        together.wait()
        fields = {"email": email, "login": email, "password": PASSWORD, "password1": PASSWORD}
        return pupil.post(path, **fields).status_code

    with ThreadPoolExecutor(len(emails)) as pool:
        assert Counter(pool.map(enter, two_sites * 40, emails)) == {302: 80}


def test_the_limit_on_runs_holds_across_processes(two_sites):
    here = two_sites[0].learner()
    there = Learner(two_sites[1].url)
    there.http.cookies = here.http.cookies
    with ThreadPoolExecutor(8) as pool:
        posts = pool.map(lambda each: each.post("/lessons/first-call/runs/"), [here, there] * 35)
    assert Counter(response.status_code for response in posts) == {202: 60, 429: 10}


def test_60_parallel_messages_get_exactly_30_replies(two_sites, provider):
    here = two_sites[0].learner()
    there = Learner(two_sites[1].url)
    there.http.cookies = here.http.cookies
    with ThreadPoolExecutor(60) as pool:
        responses = list(pool.map(lambda learner: learner.ask("Help"), [here, there] * 30))
    assert Counter(response.status_code for response in responses) == {200: 30, 402: 30}
    assert sum(bool(reply_text(r.text)) for r in responses if r.status_code == 200) == 30
    assert (len(provider.requests), there.usage()["used"]) == (30, 30)


def test_the_main_job_and_its_history_and_export(two_sites, start_return):
    learner = two_sites[0].learner()
    assert learner.run(start_return.solution.main)["output"] == NINE_LINES
    assert learner.run("print('\\0')")["output"].startswith("␀")
    assert learner.http.get("/lessons/start-return/history/").text.count("<details") == 2
    assert len(learner.http.get("/account/export/").json()["runs"]) == 2


def test_200_open_streams_leave_pages_working_and_hold_no_connection(two_sites, provider):
    site = two_sites[0]
    provider.pieces = ["Thinking ", WAIT, "done."]
    learners = [site.learner() for _ in range(8)]
    for learner in learners:
        learner.http.timeout = 600  # The first stream is silent until the last is open.
    with ThreadPoolExecutor(200) as pool:
        replies = [pool.submit(learner.ask, "Help") for learner in learners * 25]
        try:
            eventually(lambda: len(provider.requests) == 200, 600)
            assert learners[0].http.get("/lessons/start-return/").status_code == 200
            if url := site.settings.get("DATABASE_URL"):
                with psycopg.connect(url) as database:
                    clients = (
                        "SELECT pid FROM pg_stat_activity WHERE client_addr IS NOT NULL"
                        " AND datname = current_database() AND pid != pg_backend_pid()"
                    )
                    assert database.execute(clients).rowcount <= 30
            assert not any(reply.done() for reply in replies)
        finally:
            provider.go_on.set()
    assert {reply_text(reply.result().text) for reply in replies} == {"Thinking done."}
    assert sum(learner.usage()["used"] for learner in learners) == 200
