"""The site's own settings, in a scratch folder and with nothing from a developer's `.env`."""

import atexit
import os
import shutil
import tempfile
from unittest.mock import patch

from tests.support import services

_scratch = tempfile.mkdtemp(prefix="agent-tutor-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ.update(
    dict.fromkeys(
        ["HOST", "PORT", "SITE_URL", "SANDBOX", "DEBUG", "REDIS_URL", "TUTOR_MODEL", "EMAIL_URL"],
        "",
    ),
    LIVE_MODEL="",
    SIGNUP="",
    STRIPE_SECRET_KEY="",
    DATA_DIR=_scratch,
    DATABASE_URL="",
)

if services.EVERYWHERE:
    # Only for this process: each site that a test starts gets a database of its own.
    with patch.dict(os.environ, services.settings_for(*services.shared())):
        import tutor.settings  # noqa: F401

from tutor.settings import *  # noqa: E402, F403
from tutor.settings import DATA_DIR, DATABASES, STATIC_ROOT, STORAGES  # noqa: E402

STATIC_ROOT.mkdir()
if not services.EVERYWHERE:
    # A file, so that threads contend for it as they do on a real site.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
