"""The tracks on the home page, where “Continue” leads, and where a track's last lesson does."""

import re

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from lessons.catalog import loading
from lessons.catalog.models import Lesson, Track
from lessons.lab.values.program import Program
from lessons.pages.outline import Outline
from lessons.runs.models import Run
from lessons.runs.submitting import submit
from tests.support.tracks import AFTER, course_of


@pytest.fixture
def course(db):
    loading.load(course_of(), bundled=False)


def slugs(sections):
    return [section.track.slug for section in sections]


def sections():
    return {section.track.slug: section for section in Outline(AnonymousUser()).sections}


def stages():
    return [slugs(stage) for stage in Outline(AnonymousUser()).stages]


def try_(learner, slug):
    return submit(learner, Lesson.objects.get(slug=slug), Program.of("pass"))


def pass_(learner, *names):
    for slug in names:
        learner.progress.create(lesson=Lesson.objects.get(slug=slug), passed_at=timezone.now())


def button(client):
    return re.search(r'class="button primary"[^>]*>(.*?)<', client.get("/").text)[1]


def onward(client, slug):
    found = re.search(r'(?s)class="onward".*?</section>', client.get(f"/lessons/{slug}/").text)
    return found and re.findall(r'href="(.*?)"', found[0])


def test_a_track_stands_after_all_that_it_builds_on(course):
    assert stages() == [
        ["basics"],
        ["framework", "study", "documents"],
        ["servers", "outages"],
        ["briefs"],
    ]


def test_a_track_leads_to_those_that_build_on_it_and_to_the_next(course):
    assert slugs(sections()["framework"].leads_to) == ["study", "servers", "outages"]
    assert slugs(sections()["briefs"].leads_to) == []


def test_a_track_that_is_unknown_or_has_no_listed_lesson_is_passed_over(client, course):
    Lesson.objects.filter(track__slug="framework").update(is_listed=False)
    assert slugs(sections()["outages"].builds_on) == ["basics"]
    assert not re.search("(?i)framework|never-written", client.get("/").text)


def test_tracks_that_build_on_themselves_or_in_a_circle_are_each_shown_once(db):
    loading.load(course_of({"a": ["a"], "b": ["c"], "c": ["b"]}), bundled=False)
    assert stages() == [["a"], ["b"], ["c"]]


def test_a_track_does_not_lead_back_to_one_that_it_builds_on(db):
    loading.load(course_of({"later": ["earlier"], "earlier": []}), bundled=False)
    assert slugs(sections()["later"].leads_to) == []


def test_the_home_page_says_what_each_track_assumes_as_text(client, course):
    Track.objects.filter(slug="study").update(assumes="<b>Much</b>")
    page = client.get("/").text
    assert "7 tracks, 21 lessons" in page
    assert "What <code>briefs</code> needs." in page
    assert "&lt;b&gt;Much&lt;/b&gt;" in page


def test_continue_follows_a_learner_to_the_track_that_they_try(client, course, learner):
    assert button(client) == "Begin: Basics 1"
    try_(learner, "servers-2")
    assert button(client) == "Continue: Servers 2"
    pass_(learner, "servers-2")
    assert button(client) == "Continue: Servers 3"
    try_(learner, "documents-1")
    assert button(client) == "Continue: Documents 1"
    [opened] = re.findall(r"(?s)<details open>.*? in (\w+)", client.get("/").text)
    assert opened == "Documents"


@pytest.mark.parametrize("run", [{"kind": Run.Kind.EXAMPLE}, {"is_trial": True}])
def test_an_example_or_a_trial_does_not_move_continue(client, course, learner, run):
    try_(learner, "servers-1")
    Run.objects.filter(pk=try_(learner, "study-1").pk).update(**run)
    assert button(client) == "Continue: Servers 1"


def test_going_back_to_a_passed_lesson_does_not_move_continue(client, course, learner):
    pass_(learner, "basics-1")
    try_(learner, "servers-1")
    try_(learner, "basics-1")
    assert button(client) == "Continue: Servers 1"


def test_continue_forgets_a_lesson_that_is_withdrawn_or_reset(client, course, learner):
    try_(learner, "servers-2")
    try_(learner, "study-1")
    Lesson.objects.filter(slug="study-1").update(is_listed=False)
    assert button(client) == "Continue: Servers 2"
    pass_(learner, "servers-2")
    client.post("/tracks/servers/reset/")
    assert button(client) == "Begin: Basics 1"


def test_only_a_tracks_last_listed_lesson_says_where_to_go_on(client, course, learner):
    pass_(learner, "briefs-1")
    assert onward(client, "documents-2") is None
    assert onward(client, "documents-3") == ["/lessons/servers-1/", "/lessons/briefs-2/"]
    assert onward(client, "briefs-3") == ["/", "/playground/"]
    Lesson.objects.filter(slug="documents-3").update(is_listed=False)
    assert onward(client, "documents-2") == ["/lessons/servers-1/", "/lessons/briefs-2/"]


def test_seven_tracks_take_as_many_queries_as_one(client, learner, django_assert_num_queries):
    loading.load(course_of({"basics": []}), bundled=False)
    with django_assert_num_queries(100, exact=False) as few:
        client.get("/")
    count = len(few)
    loading.load(course_of(), bundled=False)
    pass_(learner, *(f"{slug}-1" for slug in AFTER))
    try_(learner, "briefs-2")
    with django_assert_num_queries(count):
        client.get("/")
