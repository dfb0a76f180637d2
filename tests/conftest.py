import fcntl
from textwrap import dedent

import pytest
from django.conf import settings
from django.core.cache import cache
from hypothesis import settings as hypothesis_settings

from lessons.catalog import loading
from lessons.catalog.folders import BUNDLED_COURSE, TrackFolder, find_lesson, read_course
from lessons.catalog.models import Lesson
from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from lessons.runs import queue, worker
from lessons.runs.sources import source_of
from tests.support.provider import Provider
from tests.support.several_files import BOOKS
from tests.support.site import Site, manage
from tutor import roles
from tutor.accounts.models import Plan, User

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    """In the database they are rolled back with all else, but not in Redis."""
    if settings.REDIS_URL:
        cache.clear()


@pytest.fixture(scope="session", autouse=True)
def _prepared_database(tmp_path_factory, worker_id):
    """The first site to start makes it, and those of every worker copy it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "prepared"

    def prepare():
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                new = tmp_path_factory.mktemp("preparing")
                result = manage("load_course", DATA_DIR=str(new))
                assert result.returncode == 0, result.stderr
                new.rename(folder)
        return folder / "db.sqlite3"

    Site.prepared_database = prepare


@pytest.fixture(scope="session")
def grader():
    with Grader(settings.SANDBOX) as grader:
        yield grader


@pytest.fixture(scope="session")
def start_return():
    return find_lesson("start-return")


@pytest.fixture
def run_program(grader, start_return):
    """Runs a program in the real sandbox, with no checks."""
    return lambda code, **options: grader.grade(
        start_return, Program.of(dedent(code)), graded=False, **options
    )


@pytest.fixture
def grade_with(grader):
    return lambda lesson, code, **options: grader.grade(
        lesson, Program.of(dedent(code)), for_author=True, **options
    )


@pytest.fixture
def examine(grader, start_return):
    """Grades a program by checks, and optionally a model, that the test writes."""

    def grade(checks, code="pass", model=None, **options):
        files = {
            **start_return.files,
            "checks.py": f"from lessons.lab.api import *\n{dedent(checks)}",
        }
        if model:
            files["model.py"] = f"from lessons.lab.api import *\n{dedent(model)}"
        return grader.grade(LessonSource(files), Program.of(dedent(code)), **options)

    return grade


@pytest.fixture(scope="session")
def shop_track():
    return next(track for track in read_course(BUNDLED_COURSE) if "start-return" in track.lessons)


@pytest.fixture
def lesson(db, shop_track, start_return):
    only = TrackFolder(shop_track.slug, shop_track.files, {"start-return": start_return})
    loading.load([only], bundled=True)
    return Lesson.objects.get(slug="start-return")


@pytest.fixture
def library(db):
    """A lesson of several files, with every kind of world."""
    loading.load([BOOKS], bundled=False)
    return Lesson.objects.get(slug="lend")


@pytest.fixture
def make_user(db):
    # A test that commits ends by emptying every table, the migrated plans included.
    Plan.objects.get_or_create(
        slug="free", defaults={"name": "Free", "message_limit": 30, "live_run_limit": 5}
    )
    Plan.objects.get_or_create(slug="pro", defaults={"name": "PRO"})
    return lambda name, **fields: User.objects.create_user(f"{name}@example.com", **fields)


@pytest.fixture
def learner(make_user, client):
    user = make_user("learner")
    client.force_login(user)
    return user


@pytest.fixture
def owner(make_user, client):
    user = make_user("owner", is_staff=True, is_superuser=True)
    client.force_login(user)
    return user


@pytest.fixture
def author(make_user, client):
    user = make_user("author")
    roles.make_staff([user], roles.AUTHORS)
    client.force_login(user)
    return user


@pytest.fixture
def grade_queue(grader):
    """Does a worker's job in this process, in the real sandbox."""

    def grade_all():
        while run := queue.claim():
            queue.finish(run, worker.grade(grader, run, source_of(run)))

    return grade_all


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The real thing: `manage.py serve`, with its worker and its sandbox."""
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="session")
def _provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def provider(_provider):
    _provider.reset()
    return _provider


@pytest.fixture(scope="session")
def site_with_model(tmp_path_factory, _provider):
    """A site whose tutor is a model behind a local OpenAI-compatible server."""
    with Site(tmp_path_factory.mktemp("site"), **_provider.settings) as site:
        yield site
