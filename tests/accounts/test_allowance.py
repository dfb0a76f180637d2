from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from lessons.runs.pacing import TooFast
from tests.support.site import reply_text
from tutor.accounts.allowance import allowance_of, reserve_message


def test_the_31st_message_is_refused_on_free_and_answered_on_pro(site):
    learner = site.learner()
    assert [learner.ask("Help").status_code for _ in range(31)] == [200] * 30 + [402]
    assert learner.usage() == {"plan": "free", "used": 30, "limit": 30}

    assert site.manage("set_plan", f" {learner.email.upper()} ", "PRO").returncode == 0
    assert reply_text(learner.ask("Help").text)
    assert learner.usage() == {"plan": "pro", "used": 31, "limit": None}


def test_parallel_requests_cannot_exceed_the_limit(site):
    learner = site.learner()
    with ThreadPoolExecutor(45) as pool:
        statuses = Counter(pool.map(lambda _: learner.ask("Help").status_code, range(45)))
    assert statuses == {200: 30, 402: 15}
    assert learner.usage()["used"] == 30


def test_a_reservation_counts_until_it_lapses(learner):
    usage = reserve_message(learner)
    assert allowance_of(learner).used == 1
    usage.expires_at = timezone.now() - timedelta(seconds=1)
    usage.save()
    assert allowance_of(learner).used == 0


def test_even_pro_has_a_pace(make_user):
    user = make_user("keen", plan_id="pro")
    for _ in range(60):
        reserve_message(user)
    with pytest.raises(TooFast, match="60 messages a minute"):
        reserve_message(user)


@pytest.mark.parametrize(
    ("message", "words"), [("", "Type a message"), (" \r\n", "Type"), ("x" * 4001, "4,000")]
)
def test_a_bad_message_is_refused_and_free(client, learner, lesson, message, words):
    response = client.post("/lessons/start-return/chat/", {"message": message})
    assert response.status_code == 400
    assert words in response.json()["error"]
    assert not learner.usage.exists()


def test_a_visitor_cannot_chat(client, lesson):
    assert client.post("/lessons/start-return/chat/", {"message": "Hi"}).status_code == 401


def test_set_plan_names_what_it_cannot_find(learner):
    with pytest.raises(CommandError, match="No account has"):
        call_command("set_plan", "nobody@example.com", "pro")
    with pytest.raises(CommandError, match="The plans are: free, pro"):
        call_command("set_plan", learner.email, "gold")
