"""No list makes more queries for having more rows."""

from itertools import count

from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from lessons.catalog import publishing
from lessons.catalog.models import Lesson, Term, Track
from lessons.lab.values.program import Program
from lessons.lab.values.report import Report
from lessons.runs import drafts, projects, queue, sharing
from lessons.runs.models import Worker
from lessons.runs.submitting import submit
from tests.support.admin import url_of
from tutor import roles
from tutor.accounts.models import Budget, Plan, StripePrice
from tutor.classes.models import Classroom
from tutor.studio import verifying


def test_no_list_makes_a_query_for_each_row(client, owner, lesson, make_user):
    classroom = Classroom.objects.create(name="First")
    classroom.members.add(owner)
    Budget.objects.create()
    project = projects.create(owner, projects.Beginning.of_lesson(lesson, Program.of("")))
    numbers = count()

    def add_a_row_to_everything():
        name = f"n{next(numbers)}"
        user = make_user(name)
        track = Track.objects.create(slug=name, title=name, files=lesson.track.files)
        new = Lesson(slug=name, track=track)
        publishing.revise(new, lesson.source.own_files, user, track_files=track.files)
        publishing.publish(new, new.unpublished)
        sibling = Lesson(slug=f"{name}-sibling", track=lesson.track)
        publishing.revise(sibling, lesson.source.own_files, user, track_files=track.files)
        for learner, each in ((user, lesson), (owner, lesson), (owner, new)):
            submit(learner, each, Program.of(name))
            learner.chat_messages.create(lesson=each, question="Why?", reply="Because.")
            drafts.keep(learner, each, Program.of(name))
        for each in (new, lesson):
            publishing.revise(each, {**each.source.own_files, f"others/{name}.py": "pass"}, user)
            verifying.verify(each.unpublished, user)
        played = [
            submit(owner, each, Program.of(name))
            for each in (project, projects.create(owner, projects.Beginning.blank()))
        ]
        owner.chat_messages.create(project=project, question="Why?", reply="Because.")
        while run := queue.claim():
            queue.finish(run, Report(verdict="failed", message=f"It is {name}x."))
        for run in played:
            sharing.share(run)
        for each in (classroom, Classroom.objects.create(name=name)):
            each.members.add(user, owner)
            each.instructors.add(user, owner)
            each.assignments.create(lesson=new, due="2027-01-05")
        roles.make_staff([user], roles.INSTRUCTORS)
        user.usage.create(expires_at=timezone.now(), failure=name)
        user.emailaddress_set.create(email=user.email)
        user.socialaccount_set.create(provider="github", uid=name)
        Term.objects.create(slug=name, term=name, text="A word.", lesson=new)
        Worker.objects.create(name=name, seen_at=timezone.now())
        StripePrice.objects.create(price=name)
        Plan.objects.create(slug=name)
        Group.objects.create(name=name)

    work = f"/classes/{classroom.pk}/learners/{owner.pk}/"
    models = [model._meta for model in admin.site._registry]
    paths = [
        *(reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist") for meta in models),
        *(url_of(lesson, tab) for tab in ("change", "verification", "revisions", "stuck")),
        *(url_of(classroom), url_of(lesson.track), url_of(owner)),
        *("/admin/status/", "/admin/catalog/lesson/stuck/", "/", "/glossary/", "/account/usage/"),
        *(f"/classes/{classroom.pk}/{page}" for page in ("", "grid.csv")),
        *(work, f"{work}?chat="),
        *(f"/lessons/start-return/{page}" for page in ("", "history/", "chat/log/")),
        *(f"{project.get_absolute_url()}{page}" for page in ("", "history/", "chat/log/")),
        *("/playground/", "/search/?q=return"),
    ]

    def queries(path):
        client.get(path)  # Some things are read once after they change.
        with CaptureQueriesContext(connection) as captured:
            assert client.get(path).status_code == 200, path
        return len(captured)

    add_a_row_to_everything()
    few = {path: queries(path) for path in paths}
    for _ in range(3):
        add_a_row_to_everything()
    assert {path: (few[path], many) for path in paths if (many := queries(path)) != few[path]} == {}
