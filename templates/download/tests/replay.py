"""Runs the agent in a folder of its own, against a local server that gives recorded answers."""

import asyncio
import dataclasses
import hashlib
import importlib
import inspect
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import time_machine

TESTS = Path(__file__).resolve().parent
NOT_CODE = shutil.ignore_patterns(".*", "venv", "tests", "__pycache__", "*.db", "*.db-*")


@dataclasses.dataclass
class Outcome:
    returned: list
    unexpected: list
    missing: list


class Recorded(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        exchange = self.server.take(self.command, self.path, body)
        content = exchange["body"].encode()
        self.send_response(exchange["status"])
        for name, value in {**exchange["headers"], "content-length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_DELETE = do_GET = do_PATCH = do_POST = do_PUT = answer

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, exchanges):
        super().__init__(("127.0.0.1", 0), Recorded)
        self.waiting, self.unexpected, self.lock = list(exchanges), [], threading.Lock()

    def take(self, method, target, body):
        """The answer to this very request, or else to the next one like it."""
        digest, path = hashlib.sha256(body).hexdigest()[:16], target.partition("?")[0]
        with self.lock:
            alike = [
                each
                for each in self.waiting
                if (each["method"], each["target"].partition("?")[0]) == (method, path)
            ]
            if not alike:
                self.unexpected.append(f"{method} {target}")
                return {"status": 404, "headers": {}, "body": "This request was not recorded."}
            same = [each for each in alike if (each["digest"], each["target"]) == (digest, target)]
            self.waiting.remove(exchange := (same or alike)[0])
        if "body_file" in exchange:
            return {**exchange, "body": (TESTS / exchange["body_file"]).read_text("utf-8")}
        return exchange


def play(recording, folder):
    shutil.copytree(TESTS.parent, folder, ignore=NOT_CODE, dirs_exist_ok=True)
    if (TESTS / "world").is_dir():
        shutil.copytree(TESTS / "world", folder, dirs_exist_ok=True)
    with Server(recording["exchanges"]) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        environment = {
            **os.environ,
            **{name: url + path for name, path in recording["addresses"].items()},
            **dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "none"),
            "NO_PROXY": "127.0.0.1",
            "PYTHONUTF8": "1",
            "TZ": recording["timezone"],
        }
        command = [sys.executable, __file__, str(returned := folder / ".returned.json")]
        sent = json.dumps(recording).encode()
        try:
            subprocess.run(
                command, input=sent, cwd=folder, env=environment, check=True, timeout=300
            )
        finally:
            server.shutdown()
    missing = [f"{each['method']} {each['target']}" for each in server.waiting]
    return Outcome(json.loads(returned.read_text()), server.unexpected, missing)


def plain(value):
    """As JSON data, with anything that has named fields as a dictionary."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, sqlite3.Row) or hasattr(value, "model_dump"):
        value = dict(value)
    if isinstance(value, dict):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(each) for each in value]
    return value if isinstance(value, str | int | float | None) else repr(value)


def entry_point(main, name):
    """It may be in any of the program's files that main.py has imported."""
    own = [
        module
        for module in list(sys.modules.values())
        if Path(getattr(module, "__file__", None) or "/").is_relative_to(Path.cwd())
    ]
    found = (getattr(module, name, None) for module in [main, *own])
    return next(filter(callable, found))


def make_the_calls(recording):
    time_machine.travel(datetime.fromisoformat(recording["began"]).timestamp()).start()
    sys.path[0] = str(Path.cwd())
    main = importlib.import_module("main")
    for call in recording["calls"]:
        result = entry_point(main, call["function"])(*call["arguments"], **call["keywords"])
        yield plain(asyncio.run(result) if inspect.iscoroutine(result) else result)


if __name__ == "__main__":
    results, sys.argv = Path(sys.argv[1]), ["main.py"]
    results.write_text(json.dumps(list(make_the_calls(json.load(sys.stdin)))))
