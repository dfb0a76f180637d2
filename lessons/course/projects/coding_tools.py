"""How the coding agent's practice model tells what a tool is for, and fills in its arguments."""

import re

from track.caching import cached_by_repr

from lessons.lab.api import Call

# For each job: words that settle it in a name, words in a description, and what it must take.
_JOBS = {
    "finish": (r"^(finish|done|submit|complete|final|report)\b(?!.*test)", r"(?!)", ()),
    "replace": (
        r"\b(replace|edit|patch|substitute|modify|change|update|swap)\b",
        r"replac|substitut|swap|\bedit|chang|patch|modif",
        ("path", "old", "new"),
    ),
    "move": (r"\b(move|rename|copy|mv|cp)\b", r"(?!)", ("path", "destination")),
    "other": (
        r"\b(\w*write|save|put|store|create|insert|append|delete|remove|rm|undo|revert)\b",
        r"(?!)",
        (),
    ),
    "search": (
        r"^(?!.*names?$).*\b(search|grep|rg|scan)\b",
        r"^(?!find files(?!.*(line|text|cont))|.*(by name|whose (name|path)))"
        r".*(search|grep|scan|contain|match|occur|mention|\b(find|look\w*|locate|holds?)\b)",
        ("text",),
    ),
    "list": (
        r"\b(list|ls|tree|glob|dir|directory)\b",
        r"\b(lists?|names|tree|glob|files|every file)\b",
        (),
    ),
    "read": (
        r"\b(read|view|cat|open)\b",
        r"read|content|text|view|show|open|lines|source|\bfile\b",
        ("path",),
    ),
    "test": (
        r"\b(tests?|pytest|unittests?|suite)\b",
        r"\b(run|exec)\w*\b.*\b(tests?|suite)\b|\b(tests?|suite) (pass|fail)",
        (),
    ),
}
_BY_DESCRIPTION = ("replace", "test", "search", "list", "read")
_WANTED = {
    "list": ("list the files", "“list” in its name or description. Or name them in the prompt"),
    "read": ("read a file", "“read” in its name or description, and a parameter for the path"),
    "search": ("search the files", "“search” in its name or description, and a text to look for"),
    "replace": (
        "replace a text in a file",
        "“replace” or “edit” in its name or description, and parameters for the path, the old "
        "text and the new text",
    ),
    "test": ("run the tests", "“tests” in its name, or “run the tests” in its description"),
}
_SOUGHT = (
    r"query|pattern|needle|term|regex|word|text|string|literal|phrase|symbol|snippet|^(name|q)$"
)
_PATH = r"\b(paths?|files?|file ?name|\w+path|name|dir|directory|folder|subdir\w*|where|under)\b"
_ROLES = {
    "note": r"\b(reason\w*|why|explanation|description|thought|comment|note|rationale)\b",
    "root": r"^(repo|repository|root|workspace|project|base|cwd)( (path|dir|folder|root|name))?$",
    "glob": r"\b(glob|include|mask)\b|(file|name|path) pattern",
    "destination": r"\b(dest\w*|dst)\b|\b(new|to) (path|name|file)$",
    "path": rf"^(?!.*\b(text|contents?)\b).*{_PATH}",
    "old": r"\b(old|original|before|existing|current|from|to replace)\b",
    "new": r"\b(new|replacement|replace|after|with|updated)\b|^to$",
}


class Missed(Exception):
    """The model was not given what it needs. Its arguments are a message and a hint."""


def words(text):
    """The same for a text that is wrapped, or escaped as JSON."""
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"\\+[nrt]", " ", text).lower()))


def _words_of(name):
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))


def _resolved(spec, tool):
    """With its first alternative taken, and a reference followed."""
    spec = spec if isinstance(spec, dict) else {}
    if isinstance(others := spec.get("anyOf"), list) and others and isinstance(others[0], dict):
        spec = spec | others[0]
    definitions = tool.schema.get("$defs")
    name = str(spec.get("$ref")).rpartition("/")[2]
    target = definitions.get(name) if isinstance(definitions, dict) else None
    return spec | target if isinstance(target, dict) else spec


def _fields(schema, tool):
    """Each field's name and schema, the schema of one value of it, and whether it is a list."""
    fields = schema.get("properties")
    for name, declared in fields.items() if isinstance(fields, dict) else ():
        spec = _resolved(declared, tool)
        is_list = "array" in str(spec.get("type"))
        yield name, spec, _resolved(spec.get("items"), tool) if is_list else spec, is_list


def _texts(schema, tool, depth=2):
    for name, _, one, _ in _fields(schema, tool):
        if "properties" in one:
            yield from _texts(one, tool, depth - 1) if depth else ()
        elif "enum" not in one and "string" in str(one.get("type", "string")):
            yield name


def _roles(tool, job):
    """What each text parameter is for, or None if the tool cannot take what the job needs."""
    roles = {
        name: next((r for r, each in _ROLES.items() if re.search(each, _words_of(name))), "text")
        for name in _texts(tool.schema, tool)
    }
    paths = [name for name, role in roles.items() if role == "path"]
    for name, role in roles.items():
        if job == "list" and role == "text" and re.search("pattern", name):
            roles[name] = "glob"
        elif name in paths and len(paths) > 1 and re.search("dir|folder", name):
            roles[name] = "path" if job in ("list", "search") else "root"
        elif name in paths and len(paths) > 1 and job == "search":
            roles[name] = "glob"
    if job == "search":
        # Any other text, such as a file's extension, is not the one to look for.
        texts = [name for name in roles if roles[name] == "text"]
        texts = texts or [name for name in roles if name == "name"]
        texts.sort(key=lambda name: not re.search("query|pattern|needle|term|regex|word", name))
        roles |= dict.fromkeys(texts, "unknown") | dict.fromkeys(texts[:1], "text")
    for role in _JOBS[job][2]:
        if role not in roles.values():
            if not (spare := [name for name in roles if roles[name] == "text"]):
                return None
            roles[spare[0]] = role
    if job in ("list", "test"):
        return {name: "unknown" if role == "text" else role for name, role in roles.items()}
    return roles


def _job_named(name):
    return next((job for job in _JOBS if re.search(_JOBS[job][0], _words_of(name))), None)


def _replaces_a_text(tool):
    names = " ".join(map(_words_of, _texts(tool.schema, tool)))
    return (
        re.search(r"(?i)replac|substitut|swap", tool.description)
        and re.search(r"\b(old|replace|replacement)\b", names)
        and _roles(tool, "replace")
    )


class Action:
    """A tool, or one of the commands of a tool that has several."""

    def __init__(self, tool, command, top):
        self.tool, self.command, self.top = tool, command, top
        name = _words_of(next(iter(command.values()), tool.name))
        about = name if command else f"{name} {words(tool.description.strip().split('. ')[0])}"
        named = [job for job in _JOBS if re.search(_JOBS[job][0], name)]
        described = [job for job in _BY_DESCRIPTION if re.search(_JOBS[job][1], about)]
        if tool.required and re.search(r"\b(a|one|the|this) file\b(?! names)|^\w+ file\b", about):
            described = [job for job in described if job != "list"]
        if not re.search(_SOUGHT, " ".join(tool.parameters)) and "search" not in about:
            described = [job for job in described if job != "search"]
        # `list_test_failures` may run the tests, and `rewrite` may replace one text.
        if "test" in named and "test" in described and "list" in named:
            named.remove("list")
        if not command and "replace" not in named and _replaces_a_text(tool):
            named.insert(0, "replace")
        # A tool that is named for changing a file does not turn into one that reads.
        jobs = [*named, *(() if "replace" in named else described), "other"]
        self.job = next(job for job in jobs if _roles(tool, job) is not None)
        self.roles, self.is_named = _roles(tool, self.job), self.job in named

    def takes(self, role):
        return role in self.roles.values()

    def call(self, **values):
        """`values` are by role. With `flag`, every switch is on, and `most` is for any limit."""
        return Call(self.tool.name, self._filled(self.tool.schema, values) | self.command)

    def _filled(self, schema, values, depth=2):
        arguments, required = {}, schema.get("required")
        for name, spec, one, is_list in _fields(schema, self.tool):
            role = self.roles.get(name) or self._role_of_other(name, one)
            if "properties" in one and depth:
                value = self._filled(one, values, depth - 1)
            elif role in values:
                value = values[role]
                if role == "most" and isinstance(one.get("maximum"), int | float):
                    value = min(value, int(one["maximum"]))
            elif not isinstance(required, list) or name not in required:
                continue
            elif "default" in spec or "'null'" in repr([spec.get("type"), spec.get("anyOf")]):
                arguments[name] = spec.get("default")
                continue
            else:
                value = self._usual(name, role, one)
            arguments[name] = [value] if is_list else value
        return arguments

    def _role_of_other(self, name, spec):
        if "boolean" in str(spec.get("type")):
            return "off" if re.search("dry|preview", name) else "flag"
        if "enum" in spec:
            return "choice"
        is_a_limit = re.search(r"\b(end|last|to|stop|limit|max\w*|lines|size)\b", _words_of(name))
        return "most" if is_a_limit else "number"

    def _usual(self, name, role, spec):
        if role == "choice":
            return next(iter(spec["enum"] or [""])) if isinstance(spec["enum"], list) else ""
        most = spec["maximum"] if isinstance(spec.get("maximum"), int) else 200
        return {
            "path": self.top if self.job == "test" else ".",
            "root": self.top,
            "glob": "**/*" if self.job == "list" else "*",
            "note": "To mend the code.",
            "flag": bool(re.search("recurs", name)),
            "off": False,
            "most": min(most, 200),
            "number": 0 if "offset" in name and not spec.get("minimum") else 1,
        }.get(role, "")


def _commands(tool):
    for name, spec, _, _ in _fields(tool.schema, tool):
        choices = spec.get("enum")
        if isinstance(choices, list) and len({*map(_job_named, choices)} - {None}) > 1:
            return [{name: choice} for choice in choices]
    return [{}]


@cached_by_repr
def _actions_of(tool, top):
    return [Action(tool, command, top) for command in _commands(tool)]


class Toolbox:
    def __init__(self, chat, folder):
        said = [turn.text for turn in chat.turns if turn.role == "user"]
        self.prompt = "\n".join([chat.system, *said])
        top = folder if folder in self.prompt else "."
        self.actions = [
            action
            for tool in chat.tools.values()
            if chat.offers(tool.name) and not tool.name.startswith("final_result")
            for action in _actions_of(tool, top)
        ]

    def all_for(self, *jobs):
        suited = [action for action in self.actions if action.job in jobs]
        # Of two for one job, the plainer: `run_tests` before `run_one_test`.
        return sorted(suited, key=lambda each: (not each.is_named, len(each.tool.required)))

    def one_for(self, job):
        if suited := self.all_for(job):
            return suited[0]
        names = ", ".join(dict.fromkeys(f"`{each.tool.name}`" for each in self.actions[:12]))
        purpose, signs = _WANTED[job]
        raise Missed(
            f"The practice model found no tool to {purpose}. It was offered: {names or 'none'}.",
            f"It looks for a tool with a word such as {signs}.",
        )

    def read(self, path, **values):
        return self.one_for("read").call(path=path, **values)

    def search(self, text, **values):
        return self.one_for("search").call(text=text, **values)

    def replace(self, path, old, new):
        return self.one_for("replace").call(path=path, old=old, new=new)

    def test(self):
        return self.one_for("test").call()
