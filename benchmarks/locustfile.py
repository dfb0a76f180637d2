"""A class at work. Each learner reads, types, runs every 30 s, and now and then asks the tutor.

`make bench ARGS=load` runs it. It needs LEARNERS, a file of signed-in learners' cookies."""

import json
import os
import random
import re
import time
from pathlib import Path

import gevent
from locust import FastHttpUser, constant_pacing, task

from lessons.catalog.folders import find_lesson

PACE_SECONDS = 30
SAVES_FOR_EACH_RUN = 4
LESSON = "/lessons/start-return/"
SOURCE = find_lesson("start-return")
WRONG = [
    SOURCE.starter.main,
    *(m.program.main for m in SOURCE.mistakes if "while True" not in m.program.main),
]
ACCOUNTS = json.loads(Path(os.environ["LEARNERS"]).read_text())


class Learner(FastHttpUser):
    wait_time = constant_pacing(PACE_SECONDS)

    def on_start(self) -> None:
        cookies = ACCOUNTS.pop()
        self.chance = random.Random(len(ACCOUNTS))
        self.headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
        self.form = {"csrfmiddlewaretoken": cookies["csrftoken"]}
        self.read()
        gevent.spawn(self.fetch_stubs)

    @task
    def work(self) -> None:
        # Locust starts each second's learners together, and the pace would keep them in step.
        gevent.sleep(self.chance.random())
        code = SOURCE.solution.main if self.chance.random() < 0.25 else self.chance.choice(WRONG)
        self.run_program(code)
        if self.chance.random() < 0.1:
            self.post("chat/", "ask", message="Why does my run fail?", code=code)
        for _ in range(SAVES_FOR_EACH_RUN):
            gevent.sleep(self.chance.uniform(2, 6))
            self.type(f"{code}# {self.chance.random()}\n")
        if self.chance.random() < 0.2:
            self.client.get("/", name="page", headers=self.headers.copy())
            self.read()

    def read(self) -> None:
        page = self.client.get(LESSON, name="page", headers=self.headers.copy()).text or ""
        if found := re.search(r'data-user="(\d+)" data-version="(\d+)"', page):
            self.form["user"], self.version = found.groups()
        if found := re.search(r'data-libraries-url="([^"]+)"', page):
            self.libraries = found[1]

    def fetch_stubs(self) -> None:
        """What the editor asks for on a browser's first visit. After that it has them cached."""
        for path in ("", "builtins.json", "anthropic.json", "sqlite3.json", "json.json"):
            for tries in range(1, 31):
                headers = {**self.headers, "Accept-Encoding": "gzip"}
                response = self.client.get(self.libraries + path, name="stubs", headers=headers)
                if response.status_code != 202:
                    break
                gevent.sleep(tries / 2)

    def type(self, code: str) -> None:
        saved = self.post("draft/", "save", code=code, version=self.version)
        if saved.status_code == 200:
            self.version = saved.json()["version"]

    def run_program(self, code: str) -> None:
        """As the page does it, through htmx."""
        began = time.perf_counter()
        response = self.post("runs/", "submit", {"HX-Request": "true"}, code=code)
        location = response.headers.get("Location") if response.status_code == 202 else None
        while location and "data-waiting" in (response.text or ""):
            headers = {**self.headers, "HX-Request": "true"}
            response = self.client.get(location, name="wait", headers=headers)
        found = re.search(r'data-verdict="(passed|failed|crashed|stopped)"', response.text or "")
        is_right = found and (found[1] == "passed") == (code == SOURCE.solution.main)
        self.environment.events.request.fire(
            request_type="",
            name="verdict",
            response_time=(time.perf_counter() - began) * 1000,
            response_length=0,
            exception=None if is_right else ValueError("no verdict, or a wrong one"),
        )

    def post(self, path: str, name: str, headers: dict[str, str] | None = None, **fields: str):
        headers = {**self.headers, **(headers or {})}
        return self.client.post(LESSON + path, name=name, data=self.form | fields, headers=headers)
