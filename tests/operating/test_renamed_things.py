"""What release 0.1 stored under names that have since changed."""

import shutil
import sqlite3
from contextlib import closing

from django.contrib.sessions.models import Session
from django.core import signing

from tests.support.site import ROOT, Site


def test_a_session_from_0_1_is_still_signed_in(client, learner):
    stored = {
        "_auth_user_id": str(learner.pk),
        "_auth_user_backend": "allauth.account.auth_backends.AuthenticationBackend",
        "_auth_user_hash": learner.get_session_auth_hash(),
    }
    salt = "django.contrib.sessions.SessionStore"
    Session.objects.update(session_data=signing.dumps(stored, salt=salt, compress=True))
    assert client.get("/account/usage/").status_code == 200


def test_renamed_models_keep_their_rows_and_their_granted_permissions(tmp_path):
    site = Site(tmp_path, DATABASE_URL="")
    shutil.copytree(ROOT / "tests/fixtures/0.1", site.settings["DATA_DIR"])
    with closing(sqlite3.connect(tmp_path / "data/db.sqlite3")) as old, old:
        old.execute(
            "INSERT INTO accounts_user_user_permissions (user_id, permission_id) "
            "SELECT u.id, p.id FROM accounts_user u, auth_permission p "
            "WHERE email = 'learner@example.com' AND codename IN ('delete_proof', 'view_stumble')"
        )
    site.manage("migrate").check_returncode()
    learner = "User.objects.get(email='learner@example.com')"
    granted = site.shell(f"print(*sorted({learner}.get_all_permissions()))")
    assert granted == "runs.view_failurecount studio.delete_verificationrun"
    kept = "SELECT count(*) FROM auth_permission WHERE codename LIKE '%verificationrun'"
    assert site.query(kept) == [4]
    assert "solution.py" in site.query("SELECT program_name FROM studio_verificationrun")
    assert site.query("SELECT count(*) FROM runs_failurecount") == [2]
