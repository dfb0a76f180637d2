"""A graded run against a cold interpreter and against a bare warm fork; and its memory."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measuring import Timed, interleaved, medians, show, timed
from benchmarks.reference import baseline, floor, floor_server
from lessons.catalog.folders import BUNDLED_COURSE, find_lesson, read_course
from lessons.lab.values.source import LessonSource
from lessons.lab.worker.grader import Grader
from lessons.sandbox.config import MIB

ROUNDS = 21
SOAK_RUNS = 5000


def one_tool_lesson(starts: int) -> LessonSource:
    checks = f"""
from lessons.lab.api import check, expect

@check
def uses_the_tool(lab):
    "The agent uses its tool"
    for program in [lab.program, *(lab.start() for _ in range({starts - 1}))]:
        expect(program.model_calls == 2, "It did not.")
"""
    model = """
from lessons.lab.api import say

def reply(chat):
    return say(chat.results[0].text) if chat.results else chat.call("get_time")
"""
    solution = (Path(__file__).parent / "programs/one_tool.py").read_text()
    files = {"checks.py": checks, "model.py": model, "solution.py": solution}
    return LessonSource({**files, "lesson.toml": 'title = "One tool"'})


def graded(grader: Grader, lesson: LessonSource, **options: Any) -> Timed:
    def run() -> None:
        report = grader.grade(lesson, lesson.solution, **options)
        assert report.verdict == "passed", report.message

    return timed(run)


def speed(grader: Grader) -> None:
    shop, agent = find_lesson("start-return"), one_tool_lesson(1)
    with floor_server() as server:
        contenders = {
            "cold": baseline(shop),
            "floor": floor(server, shop),
            "graded": graded(grader, shop),
            "agent cold": baseline(agent),
            "agent floor": floor(server, agent),
            "agent graded": graded(grader, agent),
            "agent thrice": graded(grader, one_tool_lesson(3)),
        }
        ms = medians(interleaved(contenders, ROUNDS))
    for name, key in (("`start-return`", ""), ("Pydantic AI", "agent ")):
        figures = " / ".join(f"{ms[key + kind]:,.0f}" for kind in ("cold", "floor", "graded"))
        show(f"{name}: baseline / floor / graded", f"{figures} ms")
    faster = ms["cold"] / ms["graded"]
    show("`start-return` against the baseline", f"{faster:.1f} times faster", "80", faster >= 80)
    later_start = (ms["agent thrice"] - ms["agent graded"]) / 2
    for name, ratio in (
        ("`start-return`", ms["graded"] / ms["floor"]),
        ("Pydantic AI, first start,", ms["agent graded"] / ms["agent floor"]),
        ("Pydantic AI, each later start,", later_start / ms["agent floor"]),
    ):
        show(f"{name} against the floor", f"{ratio:.2f} times", "1.5", ratio <= 1.5)


def course(grader: Grader) -> None:
    grader.larger_sandbox.start()
    ratios = {}
    for track in read_course(BUNDLED_COURSE):
        for slug, lesson in track.lessons.items():
            ms = medians(interleaved({"cold": baseline(lesson), "warm": graded(grader, lesson)}, 3))
            ratios[slug] = ms["cold"] / ms["warm"]
            figures = f"{ms['cold']:,.0f} / {ms['warm']:,.0f} ms: {ratios[slug]:.1f} times faster"
            show(f"`{slug}`: cold / graded", figures, "12", ratios[slug] >= 12)
    median = statistics.median(ratios.values())
    show("the median lesson against its cold run", f"{median:.1f} times faster", "35", median >= 35)


def steps(grader: Grader) -> None:
    """The site records a run without its checks. `grade --steps` does both."""
    grader.larger_sandbox.start()
    ratios: dict[str, dict[str, float]] = {"on the site": {}, "with its checks": {}}
    for track in read_course(BUNDLED_COURSE):
        for slug, lesson in track.lessons.items():
            contenders = {
                "graded": graded(grader, lesson),
                "on the site": graded(grader, lesson, steps=True, graded=False, prepared=True),
                "with its checks": graded(grader, lesson, steps=True),
            }
            ms = medians(interleaved(contenders, ROUNDS if slug == "start-return" else 1))
            for way, by_lesson in ratios.items():
                by_lesson[slug] = ms[way] / ms["graded"]
    for way, by_lesson in ratios.items():
        typical = {
            "`start-return`": by_lesson["start-return"],
            "the median lesson": statistics.median(by_lesson.values()),
        }
        for name, ratio in typical.items():
            show(f"stepping {name} against grading it, {way}", f"{ratio:.1f} times", "3", ratio < 3)
        slow = ", ".join(f"`{slug}` {ratio:.1f}" for slug, ratio in by_lesson.items() if ratio >= 3)
        show(f"lessons that take 3 times or more, {way}", slow or "none")


def memory(grader: Grader) -> None:
    server = psutil.Process(grader.sandbox.pid).children()[0]

    def private_mib(cell: psutil.Process) -> float:
        return sum(p.memory_full_info().uss for p in [cell, *cell.children(recursive=True)]) / MIB

    for name, lesson in (
        ("`start-return`", find_lesson("start-return")),
        ("Pydantic AI", one_tool_lesson(1)),
    ):
        # The last check waits, so that the run is caught with all its work done.
        pause = '\n@check\ndef pause(lab):\n    "Pause"\n    __import__("time").sleep(2)\n'
        slow = LessonSource({**lesson.files, "checks.py": lesson.files["checks.py"] + pause})
        with ThreadPoolExecutor() as pool:
            pool.submit(grader.grade, slow, slow.solution)
            time.sleep(1.5)
            most = max(map(private_mib, server.children()))
        show(f"private memory of a run in flight, {name}", f"{most:.1f} MiB", "40", most <= 40)

    def footprint() -> tuple[float, int, int, int]:
        time.sleep(1)
        mounts = len(Path(f"/proc/{server.pid}/mounts").read_text().splitlines())
        processes = len(server.children(recursive=True))
        return server.memory_info().rss / MIB, processes, mounts, server.num_fds()

    run = graded(grader, find_lesson("start-return"))
    before = footprint()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: run(), range(SOAK_RUNS)))
    after = footprint()
    grown = f"{before[0]:.1f} to {after[0]:.1f} MiB"
    show(f"warm server over {SOAK_RUNS:,} runs", grown, "flat", after[0] - before[0] < 1)
    left = [late - early for early, late in zip(before[1:], after[1:], strict=True)]
    show("processes / mounts / descriptors left", " / ".join(map(str, left)), "0", not any(left))
