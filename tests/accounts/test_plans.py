import re
from datetime import timedelta
from decimal import Decimal

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from lessons.runs.submitting import submit
from tests.support.admin import form_data, url_of
from tests.support.site import JSON
from tutor.accounts import export
from tutor.accounts.allowance import Refused, allowance_of, reserve_message
from tutor.accounts.models import Budget, Plan, Usage, User
from tutor.accounts.pricing import Tokens
from tutor.classes.models import Classroom


def send(user, count=1, model="", tokens=(0, 0)):
    for _ in range(count):
        reserve_message(user).settle(True, model, Tokens(*tokens))


def a_month_passes():
    Usage.objects.update(created_at=timezone.now() - timedelta(days=32))


def figures(user):
    allowance = allowance_of(user)
    return allowance.used, allowance.limit


def test_the_free_plan_does_not_renew_unless_staff_say_so(learner):
    send(learner, 30)
    a_month_passes()
    assert figures(learner) == (30, 30)
    Plan.objects.filter(pk="free").update(renews_monthly=True)
    assert figures(learner) == (0, 30)


def test_granted_messages_are_used_once_and_after_the_plans(learner):
    Plan.objects.filter(pk="free").update(message_limit=2, renews_monthly=True)
    User.objects.update(extra_messages=3)
    send(learner, 4)
    assert figures(learner) == (4, 5)
    a_month_passes()
    assert figures(learner) == (0, 3)


@pytest.mark.parametrize(("days", "plan"), [(0, "pro"), (-1, "free")])
def test_pro_can_be_granted_until_a_date(learner, days, plan):
    User.objects.update(pro_until=timezone.localdate() + timedelta(days=days))
    assert allowance_of(learner).plan.slug == plan


def test_a_published_price_is_used_and_otherwise_the_budgets(learner):
    Budget.objects.create(input_price=2, output_price=10)
    send(learner, model="openai-chat:my-own-model", tokens=(1000, 100))
    send(learner, model="anthropic:claude-haiku-4-5", tokens=(1000, 100))
    assert [u.cost for u in Usage.objects.order_by("pk")] == [Decimal("0.003"), Decimal("0.0015")]


def test_the_daily_cap_stops_real_models_and_not_the_coach(learner, settings):
    Budget.objects.create(daily_cap="0.01", input_price=10)
    send(learner, model="openai-chat:my-own-model", tokens=(1000, 0))
    send(learner)
    settings.TUTOR_MODEL = "openai-chat:my-own-model"
    with pytest.raises(Refused, match="spending cap"):
        reserve_message(learner)
    a_month_passes()
    assert reserve_message(learner)


def test_staff_see_tokens_and_cost_by_day_and_learner(client, learner, make_user):
    send(learner, 2, "anthropic:claude-haiku-4-5", (1000, 100))
    client.force_login(make_user("owner", is_staff=True, is_superuser=True))
    response = client.get("/admin/accounts/usage/")
    totals = {"uses": 2, "read": 2000, "written": 200, "spent": Decimal("0.003")}
    assert list(response.context["days"]) == [{"group": timezone.localdate(), **totals}]
    assert list(response.context["learners"]) == [{"group": learner.email, **totals}]
    assert "$0.0030" in response.text
    assert client.get("/admin/accounts/budget/add/").status_code == 200


def test_without_stripe_the_page_says_how_to_get_pro(client, learner, settings):
    assert "set_plan learner@example.com pro" in client.get("/account/usage/").text
    settings.SITE_IS_LOOPBACK = False
    page = client.get("/account/usage/").text
    assert "ask whoever runs it" in page
    assert "set_plan" not in page


def test_a_learner_can_export_everything_and_then_delete_it(site):
    learner, other = site.learner(), site.learner()
    learner.run("print('mine')")
    other.run("print('theirs')")
    learner.ask("A question")
    data = learner.http.get("/account/export/").json()
    assert data["account"]["email"] == learner.email
    assert [run["report"]["output"][:4] for run in data["runs"]] == ["mine"]
    assert [message["question"] for message in data["chat"]] == ["A question"]

    assert "not this account" in learner.post("/account/delete/", email=other.email).text
    assert learner.post("/account/delete/", email=learner.email.upper()).status_code == 302
    assert learner.sign_up().http.get("/account/export/").json()["runs"] == []


def test_messages_sent_on_pro_do_not_count_against_free(learner):
    send(learner, 3)
    User.objects.update(plan="pro")
    send(learner, 40)
    assert figures(learner) == (43, None)
    User.objects.update(plan="free")
    assert figures(learner) == (3, 30)


def test_a_lowered_limit_never_shows_more_used_than_there_are(learner):
    send(learner, 5)
    Plan.objects.filter(pk="free").update(message_limit=2)
    assert figures(learner) == (2, 2)


def test_a_grant_adds(client, make_user, owner):
    user = make_user("keen")
    url = url_of(user)
    for count, sent, limit in ((10, 35, 40), (10, 0, 50), ("", 0, 50), (-100, 0, 35)):
        client.post(url, form_data(client, url) | {"grant_messages": count, "groups": []})
        send(user, sent)
        assert figures(user) == (35, limit)


def join(user, **plan):
    plan = Plan.objects.create(slug="school", name="School", **plan) if plan else Plan(slug="pro")
    Classroom.objects.create(name="Tuesdays", plan_id=plan.slug).members.add(user)


def test_a_class_gives_the_better_of_each_allowance(learner):
    join(learner, message_limit=100, live_run_limit=0)
    assert [allowance_of(learner, kind).limit for kind in ("message", "live")] == [100, 5]


def test_a_spent_allowance_does_not_hide_a_monthly_one(learner):
    Plan.objects.filter(pk="free").update(message_limit=2, renews_monthly=True)
    join(learner, message_limit=3)
    send(learner, 3)
    a_month_passes()
    assert figures(learner) == (0, 2)


@pytest.mark.parametrize("way", ["paid", "granted", "class"])
def test_every_place_shows_the_same_plan(client, learner, make_user, way):
    tomorrow = timezone.now() + timedelta(days=1)
    if way == "class":
        join(learner)
    else:
        User.objects.update(**{"paid_until" if way == "paid" else "pro_until": tomorrow})
    assert "<strong>PRO</strong>" in client.get("/account/usage/").text
    assert client.get("/account/usage/", headers=JSON).json()["plan"] == "pro"
    assert '"plan": "pro"' in async_to_sync(first_piece)(export.document(learner))

    client.force_login(make_user("owner", is_staff=True, is_superuser=True))
    assert re.findall(r'plan_now">(\w+)', client.get("/admin/accounts/user/").text) == [
        "PRO",
        "Free",
    ]
    assert list(client.get("/admin/accounts/user/?plan=pro").context["cl"].result_list) == [learner]


async def first_piece(pieces):
    return await anext(pieces)


def test_the_notice_of_spent_messages_mentions_pro(client, learner, lesson):
    send(learner, 30)
    refusal = client.post("/lessons/start-return/chat/", {"message": "Help"})
    assert "PRO has no limit" in refusal.json()["error"]
    assert "PRO has no limit" in client.get("/lessons/start-return/").text


def test_a_live_run_counts_while_it_waits_and_is_refused_if_the_cap_was_reached_since(
    learner, lesson, grade_queue, settings
):
    settings.LIVE_MODEL = "openai-chat:never-reached"
    run = submit(learner, lesson, lesson.source.solution, kind="live")
    assert allowance_of(learner, "live").used == 1
    Budget.objects.create(daily_cap=0)
    grade_queue()
    run.refresh_from_db()
    assert "spending cap" in run.report.message
    assert allowance_of(learner, "live").used == 0
