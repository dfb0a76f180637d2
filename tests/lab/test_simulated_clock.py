"""Waiting takes simulated time, in the real sandbox. Each program here would outlast its limit."""

import pytest

from lessons.lab.values.report import Verdict
from tests.support.lessons import lesson_of

SLOW = """
import math
def answer(request, state):
    seconds = float(request.query["seconds"])
    return Response({"at": request.at}, seconds=seconds)
"""
FETCH = """
import asyncio, os, time, httpx2
url = os.environ["SLOW_URL"] + "?seconds="
"""


@pytest.fixture
def run(grade_with):
    def run(code, checks="", **options):
        lesson = lesson_of(checks, manifest="simulated_clock = true", services={"slow": SLOW})
        return grade_with(lesson, code, **options)

    return run


def waits(report):
    return [(step.seconds, step.is_for_an_answer) for step in report.trace if step.kind == "wait"]


def test_every_clock_shows_a_sleep(run):
    report = run("""
    import time
    from datetime import datetime

    clocks = [time.time, time.monotonic, time.perf_counter, lambda: datetime.now().timestamp()]
    before = [clock() for clock in clocks]
    time.sleep(3600)
    print([round(clock() - then, 2) for clock, then in zip(clocks, before)])
    """)
    assert report.output == "[3600.0, 3600.0, 3600.0, 3600.0]\n"
    assert waits(report) == [(3600, False)]


def test_threads_and_tasks_wait_side_by_side_and_wake_in_order(run):
    report = run("""
    import asyncio, time
    from concurrent.futures import ThreadPoolExecutor

    def nap(seconds):
        sum(range(200_000))
        time.sleep(seconds)
        print(seconds, round(time.monotonic() - began))

    async def main():
        await asyncio.gather(asyncio.sleep(50), asyncio.to_thread(nap, 20))

    began = time.monotonic()
    with ThreadPoolExecutor() as pool:
        list(pool.map(nap, [300, 100, 200]))
    asyncio.run(main())
    print(round(time.monotonic() - began))
    """)
    assert report.output.splitlines() == ["100 100", "200 200", "300 300", "20 320", "350"]


def test_a_timeout_does_not_run_out_while_another_thread_computes(run):
    report = run("""
    from concurrent.futures import ThreadPoolExecutor
    print(ThreadPoolExecutor().submit(lambda: sum(n for n in range(2_000_000))).result(0.001))
    """)
    assert report.output == "1999999000000\n"


def test_events_queues_and_futures_time_out(run):
    report = run("""
    import queue, threading, time
    from concurrent.futures import Future

    began = time.monotonic()
    print(threading.Event().wait(100))
    for wait in (queue.Queue().get, Future().result):
        try:
            wait(timeout=100)
        except (queue.Empty, TimeoutError) as error:
            print(type(error).__name__)
    event = threading.Event()
    threading.Timer(50, event.set).start()
    print(event.wait(100), round(time.monotonic() - began))
    """)
    assert report.output.splitlines() == ["False", "Empty", "TimeoutError", "True 350"]


def test_a_slow_service_answers_in_time_or_meets_the_timeout(run):
    code = f"""{FETCH}
print(httpx2.get(url + "20", timeout=21).json(), httpx2.get(url + "0").json())
for seconds in ("40", "inf"):
    try:
        httpx2.get(url + seconds, timeout=30)
    except httpx2.ReadTimeout:
        print("timed out")

async def main():
    async with httpx2.AsyncClient(timeout=60) as client:
        await asyncio.gather(*(client.get(url + "15") for _ in range(3)))
        print((await client.get(url + "0")).json())

asyncio.run(main())
"""
    report = run(code)
    lines = ["{'at': 0} {'at': 20.0}", "timed out", "timed out", "{'at': 95.0}"]
    assert report.output.splitlines() == lines
    assert waits(report) == [(30, True), (30, True)]


def test_the_model_takes_its_latency_and_a_check_sees_who_hung_up(run):
    code = """
    import time, openai

    client, began = openai.OpenAI(), time.monotonic()
    response = client.responses.with_raw_response.create(model="m", input="Hello")
    print(round((time.monotonic() - began) * 1000) == int(response.headers["openai-processing-ms"]))
    with client.responses.create(model="m", input="Hello", stream=True) as stream:
        next(event for event in stream if event.type == "response.output_text.delta")
    list(client.responses.create(model="m", input="Hello", stream=True))
    """
    checks = """
    @check
    def attempts(lab):
        "Attempts"
        fail(str([(each.at > 0, each.was_abandoned) for each in lab.program.attempts]))
    """
    report = run(code, checks)
    assert report.output == "True\n"
    assert report.message == "[(False, False), (True, True), (True, False)]"


def test_a_program_that_sleeps_for_ever_is_stopped_at_its_line(run):
    report = run("import time\nwhile True:\n    time.sleep(60)")
    assert (report.verdict, report.line) == (Verdict.STOPPED, 3)
    assert "2,000 waits" in report.message


def test_waits_that_another_thread_ends_take_no_time_and_do_not_count(run):
    report = run("""
    import queue, threading, time

    there, back, began = queue.Queue(), queue.Queue(), time.monotonic()

    def echo():
        for _ in range(2500):
            back.put(there.get(timeout=100))

    threading.Thread(target=echo).start()
    for number in range(2500):
        there.put(number)
        back.get(timeout=100)
    time.sleep(30)
    print(round(time.monotonic() - began))
    """)
    assert report.output == "30\n"
    assert waits(report) == [(30, False)]
