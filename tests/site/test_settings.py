import stat

import pytest

from tests.support.services import free_port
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
        ({"DATABASE_URL": "mysql://db"}, "DATABASE_URL must look like"),
        ({"DATABASE_URL": "postgres://me:pass#word@db/x"}, "DATABASE_URL must look like"),
        ({"REDIS_URL": "localhost:6379"}, "REDIS_URL must look like"),
        ({"EMAIL_URL": "mail.example.org"}, "EMAIL_URL must look like"),
        ({"SIGNUP": "sometimes"}, "SIGNUP must be one of"),
        ({"GITHUB_CLIENT_ID": "alone"}, "Set both"),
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


def test_a_database_that_does_not_answer_gives_one_line(tmp_path):
    url = f"postgres://tutor:hunter2@127.0.0.1:{free_port()}/tutor"
    result = manage("serve", DATA_DIR=str(tmp_path), PORT=str(free_port()), DATABASE_URL=url)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert "The database cannot be used" in line
    assert "hunter2" not in line


def test_the_deployment_checks_are_clean_on_https(tmp_path):
    arguments = ("check", "--deploy", "--fail-level", "DEBUG")
    result = manage(*arguments, DATA_DIR=str(tmp_path), SITE_URL="https://learn.example.org")
    assert result.stdout == "System check identified no issues (0 silenced).\n"


def test_no_migration_is_missing(tmp_path):
    assert manage("makemigrations", "--check", DATA_DIR=str(tmp_path)).returncode == 0
