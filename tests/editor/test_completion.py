import pytest

ANTHROPIC = """import anthropic
client = anthropic.Anthropic()
response = client.messages.create(model="m", max_tokens=9, messages=[])
"""
OPENAI = "from openai import OpenAI\nclient = OpenAI()\n"
AGENT = """from dataclasses import dataclass
from pydantic import BaseModel
from pydantic_ai import Agent, RunContext
class Plan(BaseModel):
    city: str
@dataclass
class Traveller:
    passport: str
"""
DATABASE = 'import sqlite3\ndb = sqlite3.connect("shop.db")\n'
BLOCKS = f"{ANTHROPIC}for block in response.content:\n    "

OFFERED = [
    (ANTHROPIC + "client.messages.cr‸", "create"),
    (ANTHROPIC + "client.messages.create(‸)", "max_tokens="),
    (ANTHROPIC + "client.messages.create(\n    model='m',\n    sy‸\n", "system="),
    (ANTHROPIC + "response.content[0].‸", "text"),
    (ANTHROPIC + "print(f'{response.usage.‸}')", "input_tokens"),
    (ANTHROPIC + "response.stop_reason == '‸'", "tool_use"),
    (ANTHROPIC + "client.messages.create(messages=[{'‸'}])", "role"),
    (ANTHROPIC + "client.messages.create(messages=[{'role': '‸'}])", "assistant"),
    (ANTHROPIC + "with client.messages.stream() as stream:\n    stream.‸", "text_stream"),
    (ANTHROPIC + "try:\n    pass\nexcept anthropic.RateLimitError as e:\n    e.‸", "status_code"),
    (ANTHROPIC + "def show(reply):\n    if reply.‸\nshow(response)", "stop_reason"),
    (ANTHROPIC + "kept = []\nkept.append(response)\nkept[-1].‸", "usage"),
    (BLOCKS + "block.‸", "input"),
    (
        OPENAI + "client.chat.completions.create(model='m', messages=[]).choices[0].message.‸",
        "tool_calls",
    ),
    (
        OPENAI
        + "for c in client.chat.completions.create(model='m', messages=[], stream=True):"
        + "\n    c.choices[0].‸",
        "delta",
    ),
    (OPENAI + "client.responses.create().‸", "output_text"),
    (OPENAI + "client.embeddings.create(model='m', input='a').data[0].‸", "embedding"),
    (AGENT + "Agent('m').run_sync('Hi').‸", "all_messages"),
    (AGENT + "Agent('m').run_sync('Hi').output.‸", "upper"),
    (AGENT + "Agent('m', output_type=Plan).run_sync('Hi').output.‸", "city"),
    (
        AGENT
        + "async def go():\n    (await Agent('m', output_type=list[Plan]).run('Hi')).output[0].‸",
        "city",
    ),
    (AGENT + "agent = Agent('m')\n@agent.‸\ndef tool(): ...", "tool_plain"),
    (AGENT + "def tool(ctx: RunContext[Traveller]):\n    ctx.deps.‸", "passport"),
    (AGENT + "Plan(‸)", "city="),
    (AGENT + "Plan.model_validate_json('').‸", "city"),
    (AGENT + "from pydantic import Field\nField(‸)", "description="),
    (
        "from mcp import Client\nasync def go():\n    async with Client(1) as c:\n"
        "        (await c.list_tools()).tools[0].‸",
        "description",
    ),
    ("import numpy as np\nnp.linalg.‸", "norm"),
    ("import numpy as np\nnp.array([1.0]).‸", "shape"),
    ("import numpy as np\n(np.zeros(3) @ np.ones((3, 3))).‸", "argsort"),
    ("import httpx\nhttpx.get('/').‸", "raise_for_status"),
    (DATABASE + "db.execute('SELECT 1').‸", "fetchone"),
    (DATABASE + "with db as same:\n    same.‸", "commit"),
    ("import os\nos.path.‸", "join"),
    ("import asyncio\nasync def one(): return 'a'\nasyncio.run(one()).‸", "upper"),
    ("from pathlib import Path\nfor p in sorted((Path('a') / 'b').glob('*')):\n    p.‸", "stem"),
    ("from pathlib import Path\nwith (Path('a') / 'b').open() as file:\n    file.‸", "readline"),
    ("import re\nif found := re.search('a', 'b'):\n    found.group(0).‸", "strip"),
    ("from collections import Counter\nCounter('ab').most_common()[0][0].‸", "upper"),
    ("for n, (key, word) in enumerate({1: 'a'}.items()):\n    word.‸", "upper"),
    ("for a, b in zip([1], ['a']):\n    b.‸", "upper"),
    ("sorted(['a'], key=lambda word: word.‸)", "upper"),
    ("next(word for word in 'a b'.split()).‸", "upper"),
    ("order = {'status': 'sent'}\norder['‸']", "status"),
    (
        "class Cart:\n    def __init__(self):\n        self._items = []\n"
        "    def add(self):\n        self.‸",
        "_items",
    ),
    ("def f(first):\n    second = 1\n    ‸", "first"),
    ("import pydantic‸", "pydantic_ai"),
    ("from anthropic.types import ‸", "ToolUseBlock"),
    ("from mcp.‸", "server"),
    ("smile = '🙂'; smile.‸", "upper"),
]


@pytest.mark.parametrize(("text", "label"), OFFERED, ids=[label for _, label in OFFERED])
def test_it_offers(analysis, text, label):
    assert label in analysis.complete(text)


@pytest.mark.parametrize(
    "text",
    [
        BLOCKS + "if block.type == 'tool_use':\n        block.‸",
        BLOCKS + "if block.type != 'tool_use':\n        continue\n    block.‸",
        BLOCKS + "if isinstance(block, anthropic.types.ToolUseBlock) and block.‸",
        BLOCKS + "match block.type:\n        case 'tool_use':\n            block.‸",
        ANTHROPIC + "[b.‸ for b in response.content if b.type == 'tool_use']",
    ],
)
def test_a_test_of_a_block_narrows_what_it_offers(analysis, text):
    labels = analysis.complete(text)
    assert "input" in labels
    assert "text" not in labels


def test_fields_come_before_what_every_model_inherits(analysis):
    labels = analysis.complete(ANTHROPIC + "response.‸")
    assert labels.index("usage") < labels.index("model_dump")
    assert not [label for label in labels if label.startswith("_")]


def test_a_keyword_is_offered_once_and_a_positional_parameter_never(analysis):
    assert "model=" not in analysis.complete(ANTHROPIC + "client.messages.create(model='m', ‸)")
    labels = analysis.complete("sorted(‸)")
    assert "key=" in labels
    assert "iterable=" not in labels


def test_a_name_has_the_type_that_it_was_last_given(analysis):
    labels = analysis.complete("thing = 'a'\nthing = [1]\nthing.‸")
    assert "append" in labels
    assert "upper" not in labels


def test_it_follows_imports_between_the_programs_files(analysis):
    files = {"shop/store.py": DATABASE, "shop/orders.py": "from .store import db\n"}
    assert "commit" in analysis.complete("from shop import orders\norders.db.‸", files)
    assert analysis.complete("from shop.‸", files) == ["orders", "store"]


def test_a_file_named_like_a_library_hides_it_from_the_program_alone(analysis):
    files = {"typing.py": "mine = 1"}
    assert analysis.complete("import typing\ntyping.‸", files) == ["mine"]
    assert "text" in analysis.complete(ANTHROPIC + "response.content[0].‸", files)


@pytest.mark.parametrize(
    "text", ["# cli‸", "print('cli‸')", "def cli‸", "unknown.‸", "12‸", 'a = "b"‸', "print('a'‸)"]
)
def test_it_offers_nothing_where_it_has_nothing_to_add(analysis, text):
    assert analysis.complete(text) == []


@pytest.mark.parametrize("name", ["lessons", "tutor.settings", "django", "this", "constructor"])
def test_importing_what_is_no_library_asks_the_site_for_nothing(analysis, name):
    analysis.complete("''.‸")
    before = list(analysis.fetched)
    assert analysis.complete(f"import {name} as it\nit.‸") == []
    assert analysis.fetched == before


@pytest.mark.parametrize(
    "text",
    [
        "a = b\nb = a\na.‸",
        "class A(A): pass\ndef f(): return f()\nf().‸",
        "from main import *\nfrom main import a\na.‸",
        "a = " + "[" * 5000 + "]" * 5000 + "\nb.‸",
        "a0 = 1\n" + "".join(f"a{n + 1} = (a{n}, a{n})\n" for n in range(200)) + "a200.b.‸",
        "a0 = list[int]\n"
        + "".join(f"a{n + 1} = dict[a{n}, a{n}]\n" for n in range(99))
        + "b: a99\nb.c.‸",
    ],
    ids=["names", "definitions", "imports", "brackets", "values", "types"],
)
def test_circles_and_explosions_end(analysis, text):
    assert analysis.complete(text) == []
