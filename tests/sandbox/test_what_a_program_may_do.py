"""The learner's program, in the table of trust in docs/sandbox.md."""

import os
import re
import select
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent, indent

import psutil
import pytest
from django.conf import settings
from pyseccomp import Arch, resolve_syscall

from lessons.lab.values.program import Program
from lessons.lab.values.source import LessonSource
from lessons.sandbox.config import Mode
from tests.support.site import ROOT

# Searches the process's own heap for a text. The text is given reversed, so as not to find itself.
FIND_IN_MEMORY = """
    import ctypes, os
    libc = ctypes.CDLL(None)
    libc.msync.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    libc.sbrk.restype = ctypes.c_void_p
    libc.write.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t]

    def in_memory(backwards):
        tail, head = backwards[:8][::-1].encode(), backwards[8:][::-1].encode()
        for middle in (id(object()), libc.sbrk(0)):
            start = middle // 65536 * 65536 - (160 << 20)
            for address in range(start, start + (320 << 20), 65536):
                # On older kernels a write from a bad address uses up room in the pipe.
                reader, writer = os.pipe()
                libc.write(writer, address, 65536)
                os.close(writer)
                page = os.read(reader, 65536)
                os.close(reader)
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
        sqlite3.connect("").execute("CREATE TABLE spills AS SELECT randomblob(5e6)")
        zoneinfo.ZoneInfo("Asia/Kolkata")
        print(sorted(os.listdir()))
        ask = [{"role": "user", "content": "Hello"}]
        print(anthropic.Anthropic().messages.create(model="m", max_tokens=99, messages=ask).role)
    """)
    assert report.output == "['b', 'main.py', 'notes', 'shop.db']\nassistant\n"


def test_it_cannot_see_the_hosts_files_or_this_projects(attempt, canary, unseen):
    lesson = next(ROOT.glob("lessons/course/*/start-return"))
    paths = [
        *(canary, lesson / "solution.py", lesson / "checks.py", ROOT / "tutor/settings.py"),
        *(ROOT / "lessons/lab/examiner/examination.py", settings.DATA_DIR / "secret-key"),
        *("/etc/passwd", "/proc/self/environ", f"/proc/{os.getpid()}/environ"),
    ]
    for path in paths:
        assert os.access(path, os.R_OK)
        assert attempt(f"open({str(path)!r}).read()") == unseen, path
    for folder in (canary.parent, lesson, settings.DATA_DIR, "/proc"):
        assert attempt(f"os.listdir({str(folder)!r})") == unseen, folder
    assert attempt(f"os.readlink('/proc/{os.getpid()}/cwd')") == unseen


def test_it_cannot_write_outside_its_folder(attempt, canary):
    for path in ("../new", str(canary), f"{canary}.new", os.__file__, f"{sys.prefix}/new"):
        assert attempt(f"open({path!r}, 'a')") != "done", path


@pytest.mark.parametrize(
    "change",
    [
        "os.chmod(path, 0o600)",
        "os.chown(path, os.getuid(), -1)",
        "os.utime(path)",
        "os.setxattr(path, 'user.note', b'x')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine'); open('mine', 'w')",
    ],
)
def test_it_cannot_change_a_file_that_its_user_owns(attempt, grader, canary, change):
    os.chown(canary, psutil.Process(grader.sandbox.pid).children()[0].uids().real, -1)
    before = canary.stat()
    assert attempt(f"path = {str(canary)!r}; {change}").endswith("Error")
    assert (canary.stat(), canary.stat().st_ctime_ns) == (before, before.st_ctime_ns)


def test_it_can_copy_and_move_its_own_files(attempt):
    copying = "import shutil; shutil.copy2('main.py', 'a'); shutil.copy('a', 'b')"
    assert attempt(f"{copying}; os.mkdir('c'); shutil.move('b', 'c'); shutil.rmtree('c')") == "done"


def test_it_gets_none_of_the_sites_environment(monkeypatch, new_grader, start_return):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-the-operators-own-key")
    monkeypatch.setenv("CANARY", "canary")
    code = dedent(FIND_IN_MEMORY) + (
        "print(os.environ['ANTHROPIC_API_KEY'], 'CANARY' in os.environ,"
        f" in_memory({'sk-the-operators-own-key'[::-1]!r}))"
    )
    with new_grader() as grader:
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
        for top in (".", "..", "../.."):
            print(*{name for _, _, names in os.walk(top) for name in names} & {"mine", "shop.db"})
    """
    with ThreadPoolExecutor() as pool:
        _, seen = pool.map(run_program, [keeper, seeker])
    assert set(seen.output.split()) == {"shop.db"}


def test_it_cannot_see_another_start_of_its_own_run(examine):
    checks = (
        "@check\ndef only(lab):\n    'Starts twice'\n    lab.program\n    fail(lab.start().output)"
    )
    code = """
        import os
        for first in ("../start-1", "/sandbox/cell/start-1"):
            try:
                print(len(open(f"{first}/main.py").read()) > 0, end=" ")
            except OSError:
                print(False, end=" ")
    """
    assert examine(checks, code).message == "False False "


def test_it_cannot_start_a_process(attempt):
    assert attempt("os.fork()") == "ChildProcessError"
    assert attempt("os.execv('/lib64/ld-linux-x86-64.so.2', ['x'])") == "ChildProcessError"
    assert attempt("os.posix_spawn('main.py', ['x'], {})") == "ChildProcessError"


def test_it_cannot_reach_the_hosts_sockets(attempt, listener):
    address = ("127.0.0.1", listener)
    assert attempt(f"socket.create_connection({address})") == "ConnectionRefusedError"
    assert attempt(f"import _socket; _socket.socket().connect({address})") == "OSError"
    assert attempt("socket.create_server(('127.0.0.1', 0))") == "OSError"


@pytest.mark.parametrize(
    ("kind", "reach"),
    [
        (socket.SOCK_STREAM, "socket.socket(socket.AF_UNIX).connect(name)"),
        (socket.SOCK_STREAM, "_socket.socketpair()[0].connect(name)"),
        (socket.SOCK_DGRAM, "_socket.socketpair(1, socket.SOCK_DGRAM)[0].sendto(b'x', name)"),
        (socket.SOCK_DGRAM, "_socket.socketpair()[0].sendto(b'x', name)"),
        (socket.SOCK_DGRAM, "_socket.socketpair()[0].sendmsg([b'x'], [], 0, name)"),
    ],
)
def test_it_cannot_reach_the_hosts_unix_sockets(attempt, canary, kind, reach):
    for name in (f"\0agent-tutor-test-{os.getpid()}", f"{canary}.socket"):
        with socket.socket(socket.AF_UNIX, kind) as theirs:
            theirs.bind(name)
            if kind is socket.SOCK_STREAM:
                theirs.listen()
            assert attempt(f"import _socket; name = {name!r}; {reach}") == "OSError"
            assert not select.select([theirs], [], [], 0)[0]


@pytest.mark.parametrize(
    "harm",
    [
        "os.kill(pid, 9)",
        "call('tgkill', pid, pid, 9)",
        "call('tkill', pid, 9)",
        "call('pidfd_open', pid, 0)",
        "call('rt_sigqueueinfo', pid, 9, ctypes.create_string_buffer(128))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.sched_setaffinity(pid, [0])",
    ],
)
def test_it_cannot_touch_its_launcher_or_any_other_process(examine, bystander, harm):
    numbers = {name: resolve_syscall(Arch.NATIVE, name) for name in re.findall(r"'(\w+)'", harm)}
    code = f"""
        import ctypes, fcntl, os, resource
        def call(name, *arguments):
            if ctypes.CDLL(None).syscall({numbers}[name], *arguments) < 0:
                raise OSError
        for pid in (os.getppid(), {bystander}):
            try:
                {harm}
            except OSError:
                print("refused", end=" ")
    """
    checks = (
        "@check\ndef only(lab):\n    'Starts again'\n    lab.program\n    fail(lab.start().output)"
    )
    assert examine(checks, code).message == "refused refused "


def test_it_can_signal_itself_and_no_group(attempt):
    assert attempt("os.kill(os.getpid(), 0)") == "done"
    assert attempt("os.kill(0, 0)") == attempt("os.kill(-1, 0)") == "ProcessLookupError"


def test_it_has_no_privilege_and_no_stray_descriptor(run_program, mode):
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
    user, rest = report.output.split(" ", 1)
    assert int(user) in ({65534, os.getuid()} if mode is Mode.LANDLOCK else {65534})
    # No input, two streams, the examiner's channel, the stack dump and the source of connections.
    assert rest == "csssss\n-1 -1 -1\n-1 -1 -1\n"
