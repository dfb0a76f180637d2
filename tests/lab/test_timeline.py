import json
from textwrap import dedent

import pytest

from lessons.catalog.folders import find_lesson
from lessons.lab.values.program import Program
from lessons.lab.values.timeline import FIRST_LINES, LAST_LINES
from lessons.lab.worker.grader import Grader
from lessons.sandbox.config import Config, Limits
from tests.support.lessons import lesson_of
from tests.support.programs import edited


@pytest.fixture
def stepped(grader):
    def step(code, lesson=None, others=None, **options):
        program = Program({"main.py": dedent(code).lstrip("\n"), **(others or {})})
        return grader.grade(lesson or lesson_of(), program, steps=True, for_author=True, **options)

    return step


def stack_of(moment):
    return [(call.function, call.line) for call in moment.stack]


def causes_in(report):
    moments = [report.timeline.moments[cause] for cause in report.timeline.causes]
    return [(step.kind, moment) for step, moment in zip(report.trace, moments, strict=True)]


def test_each_line_has_its_frames_variables_as_they_were_before_it(stepped):
    code = """
        from tools import double
        numbers = [4]
        numbers.append(double(numbers[0]))
        print(numbers)
    """
    report = stepped(code, others={"tools.py": "def double(n):\n    m = 2 * n\n    return m\n"})
    double = {"double": "<function double>"}
    assert json.loads(report.model_dump_json())["lines"] == [
        {"file": "main.py", "line": 1, "variables": {}},
        {"file": "tools.py", "line": 1, "variables": {}},
        {"file": "main.py", "line": 2, "variables": double},
        {"file": "main.py", "line": 3, "variables": {**double, "numbers": "[4]"}},
        {"file": "tools.py", "line": 2, "variables": {"n": "4"}},
        {"file": "tools.py", "line": 3, "variables": {"n": "4", "m": "8"}},
        {"file": "main.py", "line": 4, "variables": {**double, "numbers": "[4, 8]"}},
    ]
    assert [moment.printed for moment in report.timeline.moments[-2:]] == [0, len("[4, 8]\n")]


def test_an_ordinary_run_is_not_recorded(grade_with):
    report = grade_with(lesson_of(), "import sys; print(sys.gettrace())")
    assert report.output == "None\n"
    assert not {"lines", "timeline"} & report.model_dump().keys()


def test_a_repeat_draws_the_same_random_numbers(stepped, grade_with):
    code = "import random; print(random.random())"
    first, other = (grade_with(lesson_of(), code, seed=seed).output for seed in (1, 2))
    assert stepped(code, seed=1).output == first != other


def test_values_read_as_python_writes_them(stepped):
    values = [
        *("None", "True", "-1.5", "1j", "b'a'", '"it\'s"', "'é\\n'", "range(0, 3)", "(1,)", "()"),
        *("set()", "{1}", "{(1, 'a'): [{2: None}], 'k': ()}", "[1, 1.0, True]", "Decimal('1.5')"),
        *("datetime.date(2026, 1, 2)", "Point(x=1, y=[2])", "Order(id=4)", "Pair(a=1, b=2)"),
        *("Model(name='a')", "deque([1])"),
    ]
    code = dedent("""
        import dataclasses, datetime, pydantic
        from collections import deque, namedtuple
        from decimal import Decimal
        Point = dataclasses.make_dataclass("Point", ["x", "y"], slots=True)
        Pair = namedtuple("Pair", "a b")
        class Order:
            def __init__(self, id): self.id = id
        class Model(pydantic.BaseModel):
            name: str
    """)
    code += "".join(f"v{number} = {text}\n" for number, text in enumerate(values)) + "pass"
    last = stepped(code).lines[-1].variables
    assert [last[f"v{number}"] for number in range(len(values))] == values


def test_data_that_changes_in_place_or_only_in_type_is_seen_to(stepped):
    report = stepped("d = {'a': [1]}\nd['a'][0] = True\nd['a'].append(int)\nd['a'].pop()\npass")
    assert [line.variables["d"] for line in report.lines[1:]] == [
        *("{'a': [1]}", "{'a': [True]}", "{'a': [True, <class int>]}", "{'a': [True]}")
    ]


def test_large_deep_and_circular_values_are_cut(stepped):
    code = """
        long, text, huge = list(range(10**6)), "a" * 10**7, 10**10**5
        circle = []; circle.append(circle)
        wide = [[[list(range(99))] * 99] * 99] * 99
        pass
    """
    report = stepped(code)
    last = report.lines[-1].variables
    assert last["long"].startswith("[0, 1,")
    assert "49, …, 999950" in last["long"]
    assert last["text"].endswith("a'…")
    assert last["huge"] == "<an int of 332,193 bits>"
    assert last["circle"].startswith("[[")
    assert len(report.to_stored()) < 100_000


UNCHANGED_BY_LOOKING = {
    "no method of a value is called": """
        import collections, dataclasses, datetime, enum, pydantic
        def told(name):
            return lambda *_: print("ran", name) or 1 / 0
        names = "repr str len iter bool getitem getattr getattribute format index reduce_ex".split()
        spies = {f"__{name}__": told(name) for name in names}
        spies |= {name: property(told(name)) for name in ("__class__", "__dict__", "items", "args")}
        class Meta(type):
            __hash__, __eq__, __repr__ = told("hash"), told("eq"), told("repr")
            __getattr__ = told("getattr")
        bases = (object, list, dict, str, int, float, tuple, set, bytes, Exception)
        bases += (collections.deque,)
        things = [Meta("Spy", (base,), spies)() for base in bases]
        class Zone(datetime.tzinfo):
            __repr__ = utcoffset = told("zone")
        class Model(pydantic.BaseModel):
            @pydantic.computed_field
            @property
            def total(self) -> int: return told("total")()
        class Key:
            __repr__ = told("key")
        others = [datetime.datetime(2026, 1, 1, tzinfo=Zone()), Model(), {Key(): 1}]
        spy = type(things[0])
        print(len(things))
    """,
    "no iterator is used up": """
        import collections, io, sqlite3
        rows = sqlite3.connect(":memory:").execute("SELECT 1")
        each = [iter([1]), (n for n in [2]), io.StringIO("3"), rows, map(str, [4])]
        counts = collections.defaultdict(list)
        print([list(one) for one in each], counts)
    """,
    "an object goes when its last name does": """
        import weakref
        class Thing:
            def __del__(self): print("gone")
        def inner(): return None
        def drop():
            thing = Thing(); seen = weakref.ref(thing)
            inner()
            del thing; print(seen())
            other = [Thing()]
            return None
        drop(); print("after")
    """,
    "locals stay as they were taken": """
        def take(a):
            taken = locals()
            b = 2
            for name in taken:
                print(name)
            exec("c = 3")
            print(eval("c"))
        take(1)
    """,
    "another thread's assignment stands": """
        import threading
        def main():
            a = b = 0
            def count_a():
                nonlocal a
                for _ in range(100):
                    a += 1; b
            def count_b():
                nonlocal b
                for _ in range(100):
                    b += 1; a
            threads = [threading.Thread(target=each) for each in (count_a, count_b)]
            [each.start() for each in threads]; [each.join() for each in threads]
            print(a, b)
        main()
    """,
    "recursion may go deep": """
        def down(n): return n and 1 + down(n - 1)
        print(down(950))
    """,
    "a signal's handler may raise": """
        import signal
        def give_up(*_): raise TimeoutError
        signal.signal(signal.SIGALRM, give_up)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            while True:
                pass
        except TimeoutError:
            print("gave up")
    """,
}


@pytest.mark.parametrize("code", UNCHANGED_BY_LOOKING.values(), ids=UNCHANGED_BY_LOOKING)
def test_looking_changes_nothing(stepped, grade_with, code):
    plain, report = grade_with(lesson_of(), code), stepped(code)
    assert plain.verdict == "passed", plain.output
    assert (report.verdict, report.output) == (plain.verdict, plain.output)
    assert report.lines


def test_steps_of_the_trace_have_their_lines_and_the_world_follows(stepped, start_return):
    code = start_return.solution.main
    report = stepped(code, start_return, seed=1)
    assert report.verdict == "passed"
    lines = [code.split("\n")[moment.stack[-1].line - 1].strip() for _, moment in causes_in(report)]
    asks = "response = client.messages.create("
    assert lines[4:9] == [asks, asks, "db.execute(", "db.commit()", "return lookup_order(order_id)"]

    timeline, commit = report.timeline, report.timeline.causes[7]
    orders = [
        next(table for table in timeline.views[moment.world[0]].tables if table.name == "orders")
        for moment in timeline.moments[commit : commit + 2]
    ]
    assert [table.rows[3].values[-1] for table in orders] == ["shipped", "returning"]
    assert len(orders[0].rows) == 7  # Without those that the checks hid.


def test_the_trace_is_that_of_a_run_that_is_not_recorded(stepped, grade_with, start_return):
    twice = "    db.commit()\n    db.execute('DELETE FROM reviews')\n    db.commit()\n"
    code = edited(start_return.solution.main, "    db.commit()\n", twice)
    assert stepped(code, start_return, seed=1).trace == grade_with(start_return, code, seed=1).trace


def test_nothing_that_a_check_runs_or_the_lesson_gives_is_recorded(stepped):
    checks = """
        @check
        def tries(lab):
            "It is tried"
            lab.program.call("echo", "a secret")
            lab.program.restart("a secret")
            lab.start("a secret")
    """
    files = {"given/kit.py": "def help():\n    pass"}
    code = "import sys, kit\nasked = sys.argv[1:]\ndef echo(text):\n    return text\nkit.help()"
    report = stepped(code, lesson_of(checks, files=files))
    assert report.verdict == "passed", report.message
    assert [(line.file, line.line) for line in report.lines] == [
        ("main.py", n) for n in (1, 2, 3, 5)
    ]
    assert "secret" not in report.model_dump_json()


def test_tasks_and_tools_in_threads_stand_on_the_line_that_began_them(stepped):
    code = """
        import asyncio
        from pydantic_ai import Agent
        agent = Agent("anthropic:claude-haiku-4-5")
        @agent.tool_plain
        def get_weather(city: str) -> str:
            "Get the weather in a city."
            return "rain"
        async def first():
            return await agent.run("What is the weather in Oslo?")
        async def second():
            return await agent.run("Hello")
        async def main():
            await asyncio.gather(first(), second())
        asyncio.run(main())
    """
    report = stepped(code)
    under = [("<module>", 14), ("main", 13)]
    sent = [stack_of(moment) for kind, moment in causes_in(report) if kind == "request"]
    assert sorted(sent) == [[*under, ("first", 9)]] * 2 + [[*under, ("second", 11)]]
    tool = dict(causes_in(report))["tool_call"]
    assert (stack_of(tool), tool.is_in_a_thread) == (
        [*under, ("first", 9), ("get_weather", 7)],
        True,
    )
    returns = [m.stack[-1].function for m in report.timeline.moments if m.event == "return"]
    assert sorted(returns) == ["first", "get_weather", "main", "second"]


def test_a_crash_is_the_last_moment_even_after_tidying_or_endless_recursion(stepped):
    code = """
        def fail(n):
            try:
                return 1 / n
            finally:
                print("tidied")
        fail(0)
    """
    report = stepped(code)
    last = report.timeline.moments[-1]
    assert (last.event, stack_of(last)) == ("crash", [("<module>", 6), ("fail", 3)])
    assert report.timeline.text_of(last.stack[-1].variables, 99) == "(n=0)"

    report = stepped("def again(n):\n    again(n + 1)\nagain(0)")
    last = report.timeline.moments[-1]
    assert (report.verdict, last.event, last.stack[0].function) == ("crashed", "crash", "<module>")
    assert last.calls_left_out > 900


def test_a_long_run_keeps_its_start_and_its_end(stepped):
    report = stepped("total = 0\nfor n in range(200_000):\n    total += n\nprint(total)")
    assert report.verdict == "passed"
    assert [line.line for line in report.lines[:4]] == [1, 2, 3, 2]
    assert [line.variables["n"] for line in report.lines[-4:]] == ["199998", *["199999"] * 3]
    assert len(report.lines) <= FIRST_LINES + LAST_LINES
    left_out = sum(line.left_out for line in report.lines)
    assert left_out + len(report.lines) == 400_003
    assert f"{left_out:,} of its 400,003 lines are left out" in report.remarks[-1].message


def test_a_program_that_is_stopped_has_an_end_and_recording_costs_no_pass():
    slow = "import sys\nwhile sys.gettrace():\n    pass"
    with Grader(Config(limits=Limits(cpu_seconds=1))) as grader:
        endless = grader.grade(
            lesson_of(), Program.of("n = 0\nwhile True:\n    n += 1"), steps=True
        )
        assert grader.grade(lesson_of(), Program.of(slow), steps=True).verdict == "passed"
    assert endless.verdict == "stopped"
    assert int(endless.lines[-1].variables["n"]) > FIRST_LINES


def test_a_start_that_is_killed_goes_on_in_one_timeline(grader):
    lesson = find_lesson("durable-runs")
    report = grader.grade(lesson, lesson.solution, steps=True)
    assert report.verdict == "passed"
    assert "restart" in dict(causes_in(report))
    assert report.lines.count(report.lines[0]) > 1
    assert not report.timeline.lines_left_out
    paid = [moment for kind, moment in causes_in(report) if kind == "service_call"]
    assert [moment.event for moment in paid] == ["request", "request"]


def test_a_file_with_no_statement_has_no_line(stepped):
    assert not stepped("# To do.").lines
    report = stepped("import tools", others={"tools.py": ""})
    assert {call.file for moment in report.timeline.moments for call in moment.stack} == {"main.py"}


@pytest.mark.parametrize(
    "told",
    [
        {"moment": 1},
        {"moment": {"event": "line", "stack": [[0, "f", "main.py", 1, 10**6, 0]], "lines": 9}},
        {"moment": {"event": "line", "stack": [[0, "f", "checks.py", 1, 0, 0]], "lines": 9}},
    ],
)
def test_a_moment_that_the_program_made_up_is_its_own_fault(stepped, told):
    frame = {"values": [], "target": "", **told}
    code = (
        f"import sys, time\nsys._getframe().f_trace._recorder._channel.send({frame}); time.sleep(5)"
    )
    report = stepped(code)
    assert (report.verdict, report.message[:23]) == ("crashed", "Your program wrote to a")
