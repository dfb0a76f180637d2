"""Walks every route. One that is not named here must be shut to all but the site's owner."""

import re
from datetime import timedelta
from fnmatch import fnmatch

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.db import transaction
from django.urls import get_resolver
from django.utils import timezone

from lessons.catalog.models import Term
from lessons.lab.values.program import Program
from lessons.runs import projects, sharing
from lessons.runs.models import FailureCount, Snapshot, Worker
from lessons.runs.submitting import submit
from tutor import roles
from tutor.accounts.models import Budget
from tutor.chat.models import Message
from tutor.classes.models import Classroom
from tutor.studio import mutating, verifying
from tutor.studio.models import MutationRun, VerificationRun

LESSON = "/lessons/<slug:slug>/"
VISITOR = [
    "/",
    "/glossary/",
    "/healthz",
    "/libraries/*",
    "/playground/",
    "/search/",
    "/shared/*",
    LESSON,
    *(f"{LESSON}{page}/" for page in ("hints", "history", "download")),
    "/join/*",
    "/accounts/*",
    "/account/",
]
VISITOR += ["/account/address/*", "/admin/login/", "/admin/logout/"]
LEARNER = [*VISITOR, "/account/*", "/tracks/*", f"{LESSON}chat/"]
LEARNER += [f"{LESSON}{page}/" for page in ("runs", "chat/log", "solution", "draft", "reset")]
STAFF = [*LEARNER, "/admin/", "/admin/jsi18n/", "/admin/password_change/*", "/admin/r/*"]
MAY_OPEN = {
    "visitor": VISITOR,
    "another learner": LEARNER,
    "author": [*STAFF, "/admin/catalog/*", "/admin/<app_label>/"],
    "another class's instructor": [*STAFF, "/admin/classes/classroom/", "/admin/classes/*/add/"],
    "owner": ["*"],
}
PRIVATE = ("victim@example.com", "a private question", "The victim's class", "A private project")


@pytest.fixture
def paths(make_user, lesson, grade_queue):
    """For each route, a path to something that belongs to someone else."""
    victim, teacher = make_user("victim"), make_user("teacher")
    classroom = Classroom.objects.create(name="The victim's class")
    classroom.members.add(victim)
    classroom.instructors.add(teacher)
    run = submit(victim, lesson, Program.of("pass"))
    project = projects.create(victim, projects.Beginning.blank(), PRIVATE[3])
    played = submit(victim, project, Program.of("pass"))
    grade_queue()
    share = sharing.share(played)
    verifying.verify(lesson.published, teacher)
    mutating.start(lesson, teacher)
    Worker.objects.create(name="w", seen_at=timezone.now() + timedelta(hours=1), is_ready=True)
    rows = {
        "/message/": Message.objects.create(user=victim, lesson=lesson, question=PRIVATE[1]),
        "/usage/": victim.usage.create(expires_at=timezone.now()),
        "/emailaddress/": victim.emailaddress_set.create(email=victim.email),
        "/socialaccount/<": victim.socialaccount_set.create(provider="github", uid="1"),
        "/term/": Term.objects.create(slug="a", term="a", text="A letter."),
        "/budget/": Budget.objects.create(),
        "/group/": roles.Group.objects.first(),
        "/plan/": victim.plan,
        "/user/": victim,
        "/progress/": victim.progress.get(),
        "/run/": run,
        "/project/": project,
        "/share/": share,
        "/track/": lesson.track,
        "/lesson/": lesson,
        "/classroom/": classroom,
    }
    ids = {
        "/history/": Snapshot.objects.create(
            user=victim, lesson=lesson, program=Program.of("pass")
        ),
        "/mutants/": MutationRun.objects.first(),
        "/verification/": VerificationRun.objects.first(),
        "/stuck/": FailureCount.objects.get(),
        "/classes/": classroom,
        "": lesson.published,
    }

    def path_for(route):
        def value(found):
            name = found[1]
            if name.endswith("object_id") or name == "id":
                return next((row.pk for part, row in rows.items() if part in route), 1)
            if name == "int:id":
                return next(row.pk for part, row in ids.items() if part in route)
            known = {
                "slug:slug": lesson.track.slug if "/tracks/" in route else lesson.slug,
                "slug:code": classroom.join_code,
                "uuid:id": (played if "/playground/" in route else run).pk,
                "uuid:project": project.pk,
                "slug:token": share.token,
                "int:user_id": victim.pk,
                "app_label": "catalog",
            }
            return known.get(name, 1)

        return re.sub(r"<([^>]+)>", lambda found: str(value(found)), route)

    views = extract_views_from_urlpatterns(get_resolver().url_patterns)
    return {route: path_for(route) for route in (simplify_regex(view[1]) for view in views)}


def sign_in_as(client, role, make_user):
    if role == "visitor":
        return
    user = make_user("walker", is_staff=role == "owner", is_superuser=role == "owner")
    if role == "author":
        roles.make_staff([user], roles.AUTHORS)
    elif "instructor" in role:
        roles.make_staff([user], roles.INSTRUCTORS)
        Classroom.objects.create(name="Their own").instructors.add(user)
    client.force_login(user)


def attempt(client, method, path):
    """The last response, after any redirects, and whether it was a refusal. Nothing is kept."""
    cookies = client.cookies.copy()
    with transaction.atomic():
        response = getattr(client, method)(path, follow=True)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.update(cookies)
    assert response.status_code < 500, path
    last = response.redirect_chain[-1][0] if response.redirect_chain else ""
    # Admin answers for a row that is not yours by going back to its first page.
    is_turned_away = re.match(r"/(accounts/(login|signup)|admin/login)/|/admin/$", last)
    return response, bool(is_turned_away) or response.status_code in (401, 403, 404, 405)


@pytest.mark.parametrize("role", MAY_OPEN)
def test_nothing_is_open_that_should_not_be(client, role, paths, make_user):
    sign_in_as(client, role, make_user)
    assert len(paths) > 130
    opened = set()
    for route, path in paths.items():
        for method in ("get", "post"):
            response, is_refused = attempt(client, method, path)
            if not is_refused:
                opened.add(route)
            if role != "owner" and not response.streaming and not route.startswith("/join/"):
                text = response.content.decode(errors="replace").replace("&#x27;", "'")
                assert not [secret for secret in PRIVATE if secret in text], path

    allowed = MAY_OPEN[role]
    assert {r for r in opened if not any(fnmatch(r, pattern) for pattern in allowed)} == set()
    assert {"/playground/", "/shared/<slug:token>/"} <= opened
    if role == "owner":  # Or the paths lead nowhere, and the others' refusals prove nothing.
        ours = {route for route in paths if re.match(r"/(runs|classes)/|.*<int:object_id>", route)}
        learners_own = ("steps", "timeline", "play", "turn", "what-if")
        shut = {"/classes/<int:id>/leave/", *(f"/runs/<uuid:id>/{page}/" for page in learners_own)}
        assert ours - opened == shut
        assert len([route for route in opened if route.endswith("/change/")]) >= 13
