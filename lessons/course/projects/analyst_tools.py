"""How the data analyst's practice model tells what a tool is for, and fills in its arguments."""

import re

from track.caching import cached_by_repr

from lessons.lab.api import Call, Tool

SAYS_IT_IS_CUT = r"truncat|\bcut\b|(?<![a-z])more\b"
_RUNS = r"\b(run|runs|exec\w*|query|sql|select)\b"
_SHOWS = r"\b(schemas?|tables?|describe|columns?|structure|layout|inspect|ddl|catalog\w*)\b"
_ONLY_CHECKS = r"\b(validate|explain|check|lint|plan|dry)\b"
_ROLES = {
    "sql": r"\b(sql|query|queries|statements?|stmt|select|q)\b",
    "table": r"\b(tables?|relation)\b|^names?$",
    "database": r"\b(database|db|path|file)\b",
    "most": r"\b(limit|max|rows|top|count|size|n)\b",
}


class NoTool(Exception):
    """Its arguments are a message and a hint."""


def words(text):
    """The same for a text that is wrapped, or escaped as JSON."""
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"\\+[nt]", " ", text).lower()))


def plain(value):
    """A result as text, without the flags that are false."""
    if isinstance(value, dict):
        kept = {k: v for k, v in value.items() if v is not False and v is not None and v != ""}
        return ", ".join(f"{key}: {plain(each)}" for key, each in kept.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(plain, value))}]"
    return re.sub(r"(?i)\b\w++\W{1,3}(false|no)\b(?! such)", "", str(value))


def _words_of(name):
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))


def _fields(tool, root=None):
    """Each parameter's schema, with a reference followed and the first alternative taken."""
    definitions = (root or tool).schema.get("$defs") or {}
    for name, spec in tool.parameters.items():
        spec = next(iter(spec.get("anyOf") or [spec]))
        spec = spec if isinstance(spec, dict) else {}
        spec = definitions.get(str(spec.get("$ref")).rpartition("/")[2], spec)
        yield name, spec if isinstance(spec, dict) else {}


def _role(name, spec):
    if "enum" in spec or "boolean" in str(spec.get("type")):
        return "choice" if "enum" in spec else "flag"
    if re.search("integer|number", str(spec.get("type"))):
        return "most"
    return next((r for r, each in _ROLES.items() if re.search(each, _words_of(name))), "text")


@cached_by_repr
def _roles(tool):
    inner = [Tool("", "", spec) for _, spec in _fields(tool) if "properties" in spec]
    return [_role(*field) for each in (tool, *inner) for field in _fields(each, tool)]


def _filled(tool, values, root=None):
    arguments = Tool("", "", {**(root or tool).schema, "required": [], **tool.schema}).fit({})
    for name, spec in _fields(tool, root):
        role = _role(name, spec)
        if "properties" in spec and not root:
            arguments[name] = _filled(Tool("", "", spec), values, tool)
        elif role == "choice":
            if wanted := [v for v in spec["enum"] if re.search(values[role], _words_of(v))]:
                arguments[name] = wanted[0]
        elif role in values:
            value = values[role]
            if role == "most" and isinstance(spec.get("maximum"), int | float):
                value = min(value, int(spec["maximum"]))
            arguments[name] = [value] if spec.get("type") == "array" else value
        elif name in arguments and "'null'" in repr(tool.parameters[name]):
            arguments[name] = None
        elif name in arguments and role == "most":
            arguments[name] = spec.get("default", 20)
        elif name in arguments and spec.get("type") == "array":
            arguments[name] = []
    return arguments


class Toolbox:
    def __init__(self, chat):
        self.offered = [
            tool
            for tool in chat.tools.values()
            if chat.offers(tool.name) and not tool.name.startswith("final_result")
        ]
        said = [turn.text for turn in chat.turns if turn.role == "user"]
        told = [f"{tool.description} {tool.schema}" for tool in self.offered]
        self.prompt = "\n".join([chat.system, *said, *told])

    def call(self, tool, choice=_RUNS, **values):
        """`values` are by role. A text that has no role of its own gets the SQL, or the table."""
        if path := re.search(r"[\w#-]+( #\d)?\.db\b", self.prompt):
            values.setdefault("database", path[0])
        for role in ("sql", "table"):
            if role in values and role not in _roles(tool):
                values.setdefault("text", values[role])
        return Call(tool.name, _filled(tool, {"choice": choice, **values}))

    def query(self, sql, **values):
        def merit(tool):
            name = _words_of(tool.name)
            return (
                not re.search(_ONLY_CHECKS, name),
                "sql" in _roles(tool) and not re.search(_SHOWS, name),
                bool(re.search(_RUNS, name)),
                bool(re.search(_RUNS, words(tool.description))),
            )

        suited = [t for t in self.offered if {"sql", "text"} & {*_roles(t)} and any(merit(t)[1:])]
        if not suited:
            names = ", ".join(f"`{tool.name}`" for tool in self.offered[:12]) or "none"
            raise NoTool(
                f"The practice model found no tool to run a query. It was offered: {names}.",
                "It looks for a tool that takes a text, with a word such as “SQL” or “query” in "
                "its name, its description or its parameter's name.",
            )
        return self.call(max(suited, key=merit), sql=sql, **values)

    def everywhere(self, sql):
        """The statement, for every tool that takes one."""
        first = self.query(sql, flag=True)
        others = [t for t in self.offered if "sql" in _roles(t) and t.name != first.name]
        return [first, *(self.call(tool, sql=sql, flag=True) for tool in others)]

    def _showing(self):
        """The tools that may tell of the schema."""
        runner = self.query("").name
        for tool in self.offered:
            if tool.name == runner:
                choices = str([spec.get("enum") for _, spec in _fields(tool)])
                yield from [tool] if re.search(_SHOWS, words(choices)) else []
            elif re.search(_SHOWS, f"{_words_of(tool.name)} {words(tool.description)}"):
                yield tool

    def overviews(self):
        for tool in self._showing():
            needed = {
                _role(name, spec)
                for name, spec in _fields(tool)
                if name in tool.required and "'null'" not in repr(tool.parameters[name])
            }
            if "choice" in needed or not needed & {"table", "text", "sql"}:
                yield self.call(tool, choice=_SHOWS)
        if re.search("sqlite_(master|schema)", self.prompt):
            yield self.query("SELECT sql FROM sqlite_master WHERE type = 'table'")

    def descriptions(self, table):
        takers = [tool for tool in self._showing() if {"table", "text"} & {*_roles(tool)}]
        return [self.call(tool, choice="describe|column|schema", table=table) for tool in takers]

    def with_a_table(self, table):
        """A call of every tool that takes a table's name, for as many rows as it will give."""
        takers = [tool for tool in self.offered if "table" in _roles(tool)]
        return [self.call(tool, table=table, most=1000, flag=True) for tool in takers]

    def bad_calls(self):
        call = self.query("SELECT 1")
        wrong = {name: {"value": [1]} for name in call.arguments}
        return [Call(call.name, wrong), Call("draw_chart_v2", {})]
