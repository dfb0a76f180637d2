import stat

import pytest

from tests.support.site import manage
from tutor import environment


def setting(name, tmp_path, **environ):
    code = f"from django.conf import settings; print(settings.{name})"
    result = manage("shell", "-v0", "-c", code, DATA_DIR=str(tmp_path), **environ)
    return result.stdout.strip()


def test_debug_is_off_and_the_key_is_generated_once_and_private(tmp_path):
    assert setting("DEBUG", tmp_path) == "False"
    key = tmp_path / "secret-key"
    assert setting("SECRET_KEY", tmp_path) == key.read_text()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert environment.stored_secret(tmp_path / "another") != key.read_text()


def test_hosts_origins_and_cookies_follow_the_site_url(tmp_path):
    names = "ALLOWED_HOSTS[0], settings.CSRF_TRUSTED_ORIGINS, settings.SESSION_COOKIE_SECURE"
    shown = setting(names, tmp_path, SITE_URL=" https://Learn.example.org/ ")
    assert shown == "learn.example.org ['https://learn.example.org'] True"


@pytest.mark.parametrize(
    ("environ", "words"),
    [
        ({"PORT": "eighty"}, "PORT must be a number"),
        ({"SANDBOX": "maybe"}, "SANDBOX must be on or off"),
        ({"SITE_URL": "example.org"}, "SITE_URL must look like"),
        ({"SANDBOX": "off", "HOST": "0.0.0.0"}, "must be loopback"),
        ({"SANDBOX": "OFF", "SITE_URL": "https://example.org"}, "must be loopback"),
    ],
)
def test_a_bad_setting_gives_one_line(environ, words):
    result = manage("check", **environ)
    assert result.returncode == 2
    assert words in result.stderr
    assert len(result.stderr.splitlines()) == 1
