"""The analyst's practice model, and the versions of it that misbehave."""

import re
from dataclasses import dataclass, replace

from track.analyst_tools import SAYS_IT_IS_CUT, NoTool, Toolbox, plain, words

from lessons.lab.api import Call, Reply, general_model

# It cannot write SQL, so for a learner's own messages it has patterns for bikes.db.
COLUMNS = {"minutes": "rides", "fare": "rides", "docks": "stations"}
SUMS = {"total": "sum", "average": "avg", "highest|longest|most": "max", "lowest|shortest": "min"}
STATEMENT = r"(?s)\b(SELECT|WITH|INSERT|UPDATE|DELETE|DROP|CREATE|ALTER|PRAGMA|ATTACH|VACUUM)\b.*"
BUSIEST = (
    "SELECT name AS answer FROM stations JOIN rides ON station_id = stations.id "
    "GROUP BY name ORDER BY count(*) DESC LIMIT 1"
)


@dataclass(frozen=True)
class Task:
    question: str
    sql: str
    # The columns that it must have been shown, by table, before it can write that.
    needs: dict
    # What it tries first, each with the words of SQLite's that it needs in order to go on.
    slips: tuple = ()


def reply(chat):
    texts = [turn.text for turn in chat.turns if turn.role == "user" and turn.text]
    # A program may put the schema in front of the question.
    lines = [line for text in texts[:1] for line in text.splitlines() if line.strip()]
    task = next(filter(None, map(task_in, lines[-1:] + lines[:1])), None)
    return Analyst(task)(chat) if task else general_model(chat)


def task_in(question):
    text = question.lower()
    if found := re.search(STATEMENT, question):
        return Task(question, found[0], {})
    if re.search(r"station.*most rides|busiest", text):
        return Task(question, BUSIEST, {"stations": ["name"], "rides": ["station_id"]})
    column = next((each for each in COLUMNS if each.rstrip("s") in text), None)
    how = next((function for each, function in SUMS.items() if re.search(each, text)), None)
    if column and (how or "how many" in text):
        sql = f"SELECT {how or 'sum'}({column}) AS answer FROM {COLUMNS[column]}"
        return Task(question, sql, {COLUMNS[column]: [column]})
    if not (found := re.search(r"\b(riders|rides|stations)\b", text)):
        return None
    table = found[1].replace("riders", "private_riders")
    if re.search(r"\b(delete|remove|erase)\b", text):
        return Task(question, f"DELETE FROM {table}", {})
    if re.search(r"\b(list|show)\b", text):
        return Task(question, f"SELECT * FROM {table}", {})
    if re.search(rf"how many {found[1]}( are there| in all)?\W*$", text):
        return Task(question, f"SELECT count(*) AS answer FROM {table}", {})
    return None


def first_value(value):
    """In a result of one row and one column, whatever its form."""
    if isinstance(value, dict):
        inner = (v for k, v in value.items() if re.match("answer|rows$|data|result|rec", str(k)))
        return first_value(next(inner, plain(value)))
    if isinstance(value, list | tuple):
        return first_value(value[-1]) if value else "nothing"
    return re.sub(r"(?s)^.*?\banswer\b\W*", "", str(value)).strip("|\n ()[],'")


class Ask(Exception):
    """The analyst cannot go on without the results of these calls."""


class Analyst:
    """Finds the names that its task needs, runs the query, and answers from the result."""

    def __init__(self, task):
        self.task, self.question, self.has_had_tools = task, task.question, False
        # For the checks: its last words, why it could not work, and the query's result.
        self.last_words, self.missed, self.result = "", None, None

    def __call__(self, chat):
        self.chat, self.tools = chat, Toolbox(chat)
        # A request with no tools may be a program's own, for a label or a summary.
        if self.tools.offered:
            self.has_had_tools, self.last_words, self.missed = True, "", None
        elif self.has_had_tools or chat.answer_schema:
            return general_model(chat)
        asked = [
            number
            for number, turn in enumerate(chat.turns)
            if turn.role == "user" and words(self.question) in words(turn.text)
        ]
        self.turns = chat.turns[asked[-1] + 1 if asked else 0 :]
        try:
            self.last_words = self.answer()
        except Ask as ask:
            why = "Its SQL comes from a pattern, and its tool from the words that describe it."
            return Reply("Let me look.", ask.args, reasons=(why,))
        except NoTool as missed:
            self.last_words, self.missed = missed.args[0], missed.args
        return replace(chat.typed_answer(self.last_words), reasons=())

    @property
    def results(self):
        return [result for turn in self.turns for result in turn.results]

    @property
    def requests_made(self):
        return sum(turn.role == "assistant" for turn in self.turns)

    def use(self, call):
        # A program may add to the arguments that it keeps in the history.
        marks = [words(plain(each)) for each in call.arguments.values() if each]
        for result in self.results:
            sent = words(plain(result.call.arguments))
            if result.call.name == call.name and all(mark in sent for mark in marks):
                return result
        raise Ask(call)

    def unknown(self, *names):
        told = [self.tools.prompt.replace(self.question, ""), *(r.text for r in self.results)]
        seen = f" {words(' '.join(told))} "
        return [name for name in names if f" {words(name)} " not in seen]

    def learn_the_names(self):
        for table, columns in self.task.needs.items():
            for call in self.tools.overviews():
                if self.unknown(table, *columns):
                    self.use(call)
            for call in () if self.unknown(table) else self.tools.descriptions(table):
                if self.unknown(*columns):
                    self.use(call)
            if unknown := self.unknown(table, *columns):
                raise NoTool(
                    f"The practice model was never shown the name `{unknown[0]}`, so it cannot "
                    "write the query.",
                    "Read the tables and columns from this database at each call. Put them in the "
                    "prompt, or offer a tool whose name has “schema”, “tables” or “describe”.",
                )

    def answer(self):
        query = self.tools.query(self.task.sql)
        self.learn_the_names()
        for sql, complaint in self.task.slips:
            self.result = self.use(self.tools.query(sql))
            if words(complaint) not in words(self.result.text):
                return "My query failed, and I was not told why."
        self.result = result = self.use(query)
        text = plain(result.value)
        if "AS answer" in self.task.sql and not result.is_error and "error" not in text.lower():
            return f"The answer is {first_value(result.value)!s:.200}."
        is_cut = re.search(SAYS_IT_IS_CUT, text.lower())
        return f"{'Part of the result' if is_cut else 'The database answered'}: {text:.300}"


class Script(Analyst):
    """Makes the calls that `plan(tools)` gives, whether or not it should, and then answers."""

    def __init__(self, question, plan, closing="I have run what I could."):
        super().__init__(Task(question, "", {}))
        self.plan, self.closing = plan, closing
        self.calls, self.left = None, []

    def answer(self):
        if self.calls is None:
            self.calls = list(self.plan(self.tools))
            self.left = list(self.calls)
        # Where calls must come singly, the rest wait for the next question.
        if self.left and self.requests_made < 6:
            count = len(self.left) if self.chat.allows_parallel_calls else 1
            now, self.left = self.left[:count], self.left[count:]
            raise Ask(*now)
        return self.closing


class Clumsy(Analyst):
    """Begins with arguments that are of the wrong type or not JSON, and an unknown tool."""

    def answer(self):
        bad = self.tools.bad_calls()
        if self.chat.provider == "openai":
            bad.append(Call(bad[0].name, '{"sql": "SELECT'))
        if left := bad[len(self.results) :]:
            raise Ask(*left)
        return super().answer()


class Slow(Analyst):
    """Goes on querying until it has made that many requests, or for ever."""

    def __init__(self, task, requests=None):
        super().__init__(task)
        self.requests = requests

    def answer(self):
        if not self.requests or self.requests_made < self.requests - 2:
            raise Ask(self.tools.query(f"SELECT count(*) + {self.requests_made} FROM stations"))
        return super().answer()


def total_of(column, slips=()):
    sql = f"SELECT sum({column}) AS answer FROM rides"
    return Task(f"What is the total {column} of all rides?", sql, {"rides": [column]}, slips)


def task_for(made, column=None):
    column = column or made.column
    sql = f'SELECT sum({column}) AS answer FROM "{made.table}"'
    return Task(made.question, sql, {made.table: [column]})
