import pytest

from tests.support.admin import add_lesson, url_of


@pytest.fixture
def verify(client, grade_queue):
    def verify(lesson):
        client.post(url_of(lesson, "verify"))
        grade_queue()
        return client.get(url_of(lesson, "verification")).text

    return verify


@pytest.fixture
def publish(client):
    def publish(lesson, revision=None):
        number = (revision or lesson.unpublished).pk
        page = client.post(url_of(lesson, f"publish/{number}"), follow=True).text
        lesson.refresh_from_db()
        return page

    return publish


@pytest.fixture
def weather(client, author, lesson, verify, publish):
    """The template, published as a lesson."""
    new = add_lesson(client, track=lesson.track_id, title="Weather", slug="weather")
    verify(new)
    publish(new)
    return new
