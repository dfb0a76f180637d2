from contextlib import ExitStack

import pytest

from tests.support.services import Postgres, Redis, settings_for
from tests.support.site import Site

SET_UPS = ["SQLite", "PostgreSQL"]


@pytest.fixture(scope="package", params=SET_UPS)
def site(request, tmp_path_factory, _provider):
    """A site to do harm to. Its short limits make a lost run or reservation lapse sooner."""
    limits = {"RUN_WALL_SECONDS": "6", "TUTOR_TIMEOUT_SECONDS": "15"}
    with ExitStack() as stack:
        postgres = redis = None
        where = {"DATABASE_URL": ""}
        if request.param == "PostgreSQL":
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            where = settings_for(postgres, redis)
        site = Site(tmp_path_factory.mktemp("faults"), **where, **limits, **_provider.settings)
        site.postgres, site.redis = postgres, redis
        yield stack.enter_context(site)
