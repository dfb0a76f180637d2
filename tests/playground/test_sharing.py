import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from lessons.lab.values.program import Program
from lessons.lab.values.report import ReplyStep, Report
from lessons.runs import pruning, queue, sharing
from lessons.runs.models import Run, Share
from lessons.runs.submitting import submit

KIB = 1024


@pytest.fixture
def store_run(learner, project):
    def store(output="", said="Hello", workspace=project):
        run = submit(learner, workspace, Program.of("mine = '<b>'"), "Asia/Tokyo")
        trace = [ReplyStep(text=said, tokens=1)]
        report = Report(verdict="passed", output=output, trace=trace, checks=[{"name": "Ends"}])
        queue.finish(queue.claim(), report)
        pruning.hold_limit(learner.pk)
        return Run.objects.get(pk=run.pk)

    return store


def share(client, run, **fields):
    return client.post(f"/playground/runs/{run.pk}/share/", fields, follow=True)


def path_in(response):
    return re.search(r'value="http://[^/]+(/shared/[0-9a-f]{32}/)"', response.text)[1]


def test_anyone_can_read_it_and_learns_nothing_of_its_owner(client, learner, project, store_run):
    store_run(output="another run")
    run = store_run(output="<script>", said="The reply")
    path = path_in(share(client, run))
    assert path_in(share(client, run)) == path
    assert path in client.get("/playground/").text

    response = Client().get(path)
    assert "noindex" in response["X-Robots-Tag"]
    assert "no-store" in response["Cache-Control"]
    for shown in ("&lt;script&gt;", "The reply", "mine = &#x27;&lt;b&gt;", "not a language model"):
        assert shown in response.text
    for secret in (learner.email, project.name, project.pk, run.pk, "Tokyo", "another run"):
        assert str(secret) not in response.text
    assert not re.search(r"<form(?! role=.search)|hx-|data-ask", response.text)
    assert Client().post(path).status_code == 405


def test_a_withdrawn_link_never_works_again(client, store_run):
    run = store_run()
    old = path_in(share(client, run))
    for _ in range(2):
        assert "is withdrawn" in share(client, run, withdraw="").text
    new = path_in(share(client, run))
    assert [Client().get(path).status_code for path in (old, new)] == [404, 200]


@pytest.mark.parametrize("deleted", ["project", "account"])
def test_a_link_ends_with_its_project_or_account(client, learner, project, store_run, deleted):
    path = path_in(share(client, store_run()))
    page = f"{project.get_absolute_url()}delete/" if deleted == "project" else "/account/delete/"
    client.post(page, {"email": learner.email})
    assert Client().get(path).status_code == 404


def test_only_its_owner_shares_it_and_only_a_finished_run_of_a_project(
    client, learner, project, lesson, store_run, make_user
):
    done, of_a_lesson = store_run(), store_run(workspace=lesson)
    waiting = submit(learner, project, Program.of(""))
    assert [share(client, run).status_code for run in (of_a_lesson, waiting)] == [404, 409]
    share(client, done)
    client.force_login(make_user("other"))
    assert share(client, done, withdraw="").status_code == 404
    assert Share.objects.get().run == done


def test_staff_find_a_link_in_admin_and_withdraw_it(client, store_run, make_user):
    sharing.share(store_run())
    shared = sharing.share(store_run())
    client.force_login(make_user("owner", is_staff=True, is_superuser=True))
    found = client.get("/admin/runs/share/", {"q": shared.link}).context["cl"].result_list
    assert list(found) == [shared]
    client.post(f"/admin/runs/share/{shared.pk}/delete/", {"post": "yes"})
    assert (Client().get(shared.get_absolute_url()).status_code, Run.objects.count()) == (404, 2)


def test_neither_age_nor_the_limit_on_storage_takes_anything_from_it(learner, store_run, settings):
    settings.LEARNER_MIB = 1
    shared, other = store_run(said="x" * 100 * KIB), store_run()
    sharing.share(shared)
    Run.objects.update(created_at=timezone.now() - timedelta(days=400))
    pruning.prune_some()
    assert Run.objects.get(pk=other.pk).is_pruned
    for _ in range(15):
        store_run(output="x" * 64 * KIB)
    assert other not in Run.objects.all()
    assert sum(run.size for run in Run.objects.all()) <= 768 * KIB
    assert Run.objects.get(pk=shared.pk).report == shared.report

    sharing.withdraw(shared)
    pruning.prune_some()
    assert Run.objects.get(pk=shared.pk).is_pruned


def test_what_is_shared_has_limits_of_its_own(client, store_run, settings, monkeypatch):
    settings.LEARNER_MIB = 1
    monkeypatch.setattr(sharing, "MOST", 2)
    share(client, store_run(said="x" * 200 * KIB))
    assert "over their limit of" in share(client, store_run(said="x" * 200 * KIB)).text
    share(client, store_run())
    assert "You have shared 2 runs" in share(client, store_run()).text
    assert Share.objects.count() == 2
