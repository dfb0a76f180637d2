import pytest

from lessons.catalog.folders import BUNDLED_COURSE, read_course

WRONG = [
    ("if a\n    pass", "a", "needs a colon"),
    ("if a = 1:\n    pass", "=", "write =="),
    ("if a:\npass", ":", "expects an indented line"),
    ("a = 1\n  b = 2", "b", "indented further"),
    ("if a:\n    b = 1\n  c = 2", "c", "matches none"),
    ("if a:\n    b = 1\n\tc = 2", "c", "tabs and spaces"),
    ("if a:\n    pass\nelse if b:\n    pass", "else if", "elif"),
    ("if a:\n    pass\n    else:\n        pass", "else", "has no if"),
    ("try:\n    pass\na = 1", "try", "needs an except"),
    ("print(len(a)\nb = 2", "(", "never closed"),
    ("a = [1, 2)", "[", "needs a ]"),
    ("a = 1)", ")", "closes nothing"),
    ("a = 'text\nb = 2", "'text", "not closed on its line"),
    ('a = """text\nb = 2', '"""text', "never closed"),
    ("a = “text”", "“", "straight quotes"),
    ("a =\u00a01", "\u00a0", "invisible"),
    ("print('a' b)", "'a'", "comma may be missing"),
    ("a = {\n    'b': c\n    'd': 2,\n}", "c", "comma may be missing"),
    ("a = 1 +\nb = 2", "+", "ends before"),
    ("a = b.\nc = 2", ".", "ends before"),
    ("a = b && c", "&&", "written and"),
    ("print 'a'", "print", "needs brackets"),
    ("a = f'{b'", "f'{b'", "f-string"),
    ("a = f'b}'", "f'b}'", "f-string"),
    ("return 1", "return", "inside a function"),
    ("def f():\n    break", "break", "inside a loop"),
    ("def f():\n    await g()", "await", "async def"),
    ("f() = 1", "f()", "cannot be given"),
    ("f(a=1, 2)", "2", "no name"),
    ("f(a=1, a=2)", "a", "given twice"),
    ("def f(a=1, b):\n    pass", "b", "no default"),
]
RIGHT = [
    "def f():\n    yield\n    a = yield\n    return a",
    "with (open('a')) as a, (a).b() as (c, d):\n    print(c, d)",
    "with (\n    open('a') as a,\n    open('b') as b,\n):\n    print(a, b)",
    "a = 24. * 3_600.\nprint(a, f'{a!r:>{a}} {{}} {a=}', f'\\N{DIGIT ONE}')",
    "def f():\n    global a\n    a = 1\nprint(a, __name__, __file__)",
    "print([b for a in [] if (b := a)], b, sum(c for c in []))",
    "match 1:\n    case {'a': [b, *c], **d}:\n        print(b, c, d)",
    "match 1:\n    case int(real=b) as c if b:\n        print(c)\n    case _:\n        pass",
    "from json import *\nprint(dumps)",
    "import os.path, json as j\nprint(os, j)",
    "class A:\n    b = [1]\n    c = [d for d in b]\n    def e(self, f=b): return f",
    "try:\n    pass\nexcept* ValueError as a:\n    print(a)",
    "a = lambda b, /, *, c=1: b + c\nfor d in *[1], 2: print(d)",
    "größe = 1; print(größe) if größe else print",
    "a = 1 + \\\n    2\n  # A comment may stand anywhere.\nprint(a, ...)",
    "",
]


@pytest.mark.parametrize(("text", "marked", "words"), WRONG)
def test_a_syntax_error_is_marked_where_it_is_and_in_plain_words(analysis, text, marked, words):
    with pytest.raises(SyntaxError):
        compile(text, "main.py", "exec")
    [(found, message)] = analysis.problems(text)
    assert found == marked
    assert words in message


@pytest.mark.parametrize("text", RIGHT)
def test_unusual_but_right_python_has_no_mark(analysis, text):
    compile(text, "main.py", "exec")
    assert analysis.problems(text) == []


@pytest.mark.parametrize(
    ("text", "name", "advice"),
    [
        ("response = 1\nprint(respnose)", "respnose", "Did you mean response?"),
        ("done = true", "true", "Did you mean True?"),
        ("json.dumps(1)", "json", "Add import json"),
        ("lookup(4)", "lookup", "Add from shop import lookup"),
        ("def f():\n    total = 1\nprint(f'{total}')", "total", "Give it a value"),
        ("class A:\n    size = 1\n    def f(self):\n        return size", "size", ""),
        ("@tool\ndef f(): pass", "tool", ""),
    ],
)
def test_an_undefined_name_is_marked_with_the_likely_mend(analysis, text, name, advice):
    [(found, message)] = analysis.problems(text, {"shop.py": "def lookup(number): ..."})
    assert found == name
    assert message.startswith(f"{name} is not defined. {advice}")


def test_no_right_program_of_the_course_has_a_mark(analysis):
    marks = {}
    for track in read_course(BUNDLED_COURSE):
        for slug, source in track.lessons.items():
            for label, program in {"solution": source.solution, **source.others}.items():
                files = {**source.given, **program}
                for name in (name for name in files if name.endswith(".py")):
                    marks[slug, label, name] = analysis.problems(files[name], files, name)
    assert len(marks) > 200
    assert {place: found for place, found in marks.items() if found} == {}
