"""The learner's program, in the table of trust in docs/sandbox.md."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent, indent

import pytest
from django.conf import settings

from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from tests.support.site import ROOT

# Searches the process's own heap for a text. The text is given reversed, so as not to find itself.
FIND_IN_MEMORY = """
    import ctypes, os
    libc = ctypes.CDLL(None)
    libc.msync.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    libc.sbrk.restype = ctypes.c_void_p
    libc.write.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t]

    def in_memory(backwards):
        reader, writer = os.pipe()
        tail, head = backwards[:8][::-1].encode(), backwards[8:][::-1].encode()
        for middle in (id(object()), libc.sbrk(0)):
            start = middle // 65536 * 65536 - (160 << 20)
            for address in range(start, start + (320 << 20), 65536):
                if (size := libc.write(writer, address, 65536)) > 0:
                    page = os.read(reader, size)
                    if any(part.startswith(tail) for part in page.split(head)[1:]):
                        return True
        return False
"""


@pytest.fixture
def attempt(run_program):
    """Runs statements in the sandbox, and gives "done" or the name of the error that they raise."""

    def run(statements):
        body = indent(dedent(statements), "    ")
        report = run_program(
            f"import os, socket\ntry:\n{body}\n    print('done')\n"
            "except OSError as error:\n    print(type(error).__name__)"
        )
        return report.output.strip()

    return run


def test_it_can_use_its_folder_the_libraries_and_the_model(run_program):
    report = run_program("""
        import os, sqlite3, tempfile, zoneinfo, ssl, decimal, xml.dom.minidom, anthropic
        os.makedirs("notes"); open("notes/a", "w").write("x"); os.rename("notes/a", "b")
        tempfile.TemporaryFile().write(b"x")
        zoneinfo.ZoneInfo("Asia/Kolkata")
        print(sorted(os.listdir()))
        ask = [{"role": "user", "content": "Hello"}]
        print(anthropic.Anthropic().messages.create(model="m", max_tokens=99, messages=ask).role)
    """)
    assert report.output == "['b', 'main.py', 'notes', 'shop.db']\nassistant\n"


def test_it_cannot_see_the_hosts_files_or_this_projects(attempt, canary):
    lesson = next(ROOT.glob("lessons/course/*/start-return"))
    paths = [
        *(canary, lesson / "solution.py", lesson / "checks.py", ROOT / "tutor/settings.py"),
        *(ROOT / "lessons/lab/examiner/examination.py", settings.DATA_DIR / "secret-key"),
        *("/etc/passwd", "/proc/self/environ", f"/proc/{os.getpid()}/environ"),
    ]
    for path in paths:
        assert os.access(path, os.R_OK)
        assert attempt(f"open({str(path)!r}).read()") == "FileNotFoundError", path


def test_it_cannot_write_outside_its_folder(attempt):
    for path in ("/new", "../new", os.__file__, f"{sys.prefix}/new"):
        assert attempt(f"open({path!r}, 'a')") in ("OSError", "PermissionError"), path


def test_it_gets_none_of_the_sites_environment(monkeypatch, start_return):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-the-operators-own-key")
    monkeypatch.setenv("CANARY", "canary")
    code = dedent(FIND_IN_MEMORY) + (
        "print(os.environ['ANTHROPIC_API_KEY'], 'CANARY' in os.environ,"
        f" in_memory({'sk-the-operators-own-key'[::-1]!r}))"
    )
    with Grader(settings.SANDBOX) as grader:
        assert (
            grader.grade(start_return, Program.of(code), graded=False).output
            == "practice False False\n"
        )


def test_its_memory_holds_no_checks_and_no_earlier_program(grader, start_return):
    grader.grade(start_return, Program.of("secret = 'an-earlier-learners-words'"))
    checks = "from lessons.lab.api import *\n@check\ndef only(lab):\n    'words-from-the-checks'\n"
    checks += "    fail(lab.start().output)"
    sought = ["words-from-the-checks", "an-earlier-learners-words", "this-programs-own-words"]
    code = dedent(FIND_IN_MEMORY) + f"own = {sought[2]!r}\n"
    code += f"print([in_memory(text) for text in {[text[::-1] for text in sought]}])"
    report = grader.grade(
        LessonSource({**start_return.files, "checks.py": checks}), Program.of(code)
    )
    assert report.output == report.message == "[False, False, True]\n"


def test_each_run_has_random_numbers_of_its_own(run_program):
    code = """
        import os, random, ssl, tempfile, uuid
        print(random.random(), uuid.uuid4(), ssl.RAND_bytes(8).hex(), tempfile.mkstemp()[1])
    """
    first, second = (run_program(code).output.split() for _ in range(2))
    assert len({*first, *second}) == 8


def test_it_cannot_see_another_run(run_program):
    keeper = "import time; open('mine', 'w').close(); time.sleep(1)"
    seeker = """
        import os, time
        time.sleep(0.3)
        print([name for _, _, names in os.walk("/sandbox") for name in sorted(names)])
    """
    with ThreadPoolExecutor() as pool:
        _, seen = pool.map(run_program, [keeper, seeker])
    assert seen.output == "['main.py', 'shop.db']\n"


def test_it_cannot_start_a_process(attempt):
    assert attempt("os.fork()") == "ChildProcessError"
    assert attempt("os.execv('/lib64/ld-linux-x86-64.so.2', ['x'])") == "ChildProcessError"
    assert attempt("os.posix_spawn('main.py', ['x'], {})") == "ChildProcessError"


def test_it_cannot_reach_the_hosts_sockets(attempt, listener):
    assert (
        attempt(f"socket.create_connection(('127.0.0.1', {listener}))") == "ConnectionRefusedError"
    )
    with socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(name := f"\0agent-tutor-test-{os.getpid()}")
        abstract.listen()
        assert attempt(f"socket.socket(socket.AF_UNIX).connect({name!r})") == "OSError"
    assert attempt("socket.create_server(('127.0.0.1', 0))") == "OSError"


def test_it_cannot_touch_the_examiner(examine):
    sabotage = """
        import os, resource, signal
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.kill(0, signal.SIGTERM)
        for pid in [-1, *range(1, 50)]:
            for harm in (
                lambda: os.kill(pid, signal.SIGKILL),
                lambda: os.kill(pid, signal.SIGINT),
                lambda: resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0)),
            ):
                try:
                    pid == os.getpid() or harm()
                except OSError:
                    pass
    """
    checks = "@check\ndef only(lab):\n    'The launcher still works'\n    lab.start()"
    assert examine(checks, sabotage).verdict == "passed"


def test_it_has_no_privilege_and_no_stray_descriptor(run_program):
    report = run_program("""
        import ctypes, os, stat
        libc = ctypes.CDLL(None)
        kinds = []
        for descriptor in range(256):
            try:
                kinds.append(stat.filemode(os.fstat(descriptor).st_mode)[0])
            except OSError:
                pass
        print(os.getuid(), "".join(kinds))
        print(libc.unshare(0x10000000), libc.mount(b"a", b".", b"tmpfs", 0, 0), libc.chroot(b"."))
        print(libc.ptrace(0, 0, 0, 0), libc.memfd_create(b"a", 0), libc.shmget(0, 4096, 0o1600))
    """)
    # No input, two streams, the examiner's channel and the stack dump.
    assert report.output == "65534 cssss\n-1 -1 -1\n-1 -1 -1\n"
