"""How the research assistant's practice model tells what a tool or a field is for, and fills it."""

import re
from dataclasses import dataclass

from track.caching import cached_by_repr
from track.research_sources import SOURCES

from lessons.lab.api import Call, Tool

FIELDS = ("topic", "value", "source", "document", "quote")
_ROLES = {
    "quote": r"quot|excerpt|evidence|passage|snippet|sentence|verbatim",
    "aside": r"\b(title|reason|why|summary|notes?|confidence|cursor)\b",
    "source": r"\b(sources?|servers?|library|provider|origin|site|where|collection|corpus|database)"
    r"( (names?|id|key))?$",
    "document": r"\b(documents?|docs?|ids?|refs?|references?|handle|uri|citations?|cites?)\b",
    "value": r"\b(values?|answer|figure)\b",
    "topic": r"\b(topic|aspect|subject|attribute|property|about|label|key|question|field|name)\b",
}
_SEARCHES = r"\b(search|find|quer|look)"
_READS = r"\b(read|get|fetch|open|retriev|load|view)"
# For a tool that has none of those verbs.
_GIVES_HITS, _GIVES_TEXT = r"\b(match|keyword|quer|titles\b)", r"\b(text|contents?|body)\b"
_NOT_FINDINGS = r"conflict|disagree|disput|contradict|unavailable|gaps"
_JOINED = rf"(?i)(?:source|{'|'.join(SOURCES)})[>}}]?([:/#])[<{{]?(?:id|doc)"
_DEPTH = 6


def words_of(name):
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))).lower()


def sources_in(text):
    return re.findall(rf"\b({'|'.join(SOURCES)})s?\b", words_of(text))


def is_a_choice_of_source(description):
    """As in “archive, journal or forum”, and not “What to look for in the archive or the forum”."""
    return len(named := sources_in(description)) > 1 and words_of(description).startswith(
        (*named, "one of", "either", "which", "where")
    )


def reference(source, id, described):
    """One name for both, joined as the program describes it."""
    between = re.search(_JOINED, described)
    return id if sources_in(id) else f"{source}{between[1] if between else ':'}{id}"


def resolved(spec, root):
    """With references followed, and the first alternative that is not null taken."""
    for _ in range(_DEPTH):
        if not isinstance(spec, dict):
            return {}
        if isinstance(pointer := spec.get("$ref"), str):
            spec = root
            for name in pointer.split("/")[1:]:
                spec = spec.get(name) if isinstance(spec, dict) else None
        elif isinstance(some := spec.get("anyOf") or spec.get("oneOf") or spec.get("allOf"), list):
            spec = next((each for each in some if each != {"type": "null"}), {})
        else:
            break
    if isinstance(spec, dict) and isinstance(kinds := spec.get("type"), list):
        return spec | {"type": next((each for each in kinds if each != "null"), "null")}
    return spec if isinstance(spec, dict) else {}


@dataclass
class Field:
    """A part of a schema. A list is the field of its items, with `is_list` set."""

    name: str
    spec: dict
    parts: list
    is_list: bool
    is_required: bool
    placeholder: object
    role: str = ""

    @property
    def choices(self):
        choices = [self.spec["const"]] if "const" in self.spec else self.spec.get("enum")
        return choices if isinstance(choices, list) else []

    @property
    def is_text(self):
        return not self.parts and self.spec.get("type", "string") == "string"

    def fitted(self, value):
        if isinstance(value, str):
            value = next((each for each in self.choices if value in words_of(each)), value)
        return [value] if self.is_list else value


def fields_of(schema, root=None, depth=_DEPTH):
    root = root or dict(schema)
    whole, fields = Tool("", "", {**root, "required": [], **schema}), []
    placeholders = whole.fit({}) if "properties" in schema else {}
    for name, declared in Tool("", "", schema).parameters.items():
        spec = resolved(declared, root)
        if is_list := spec.get("type") == "array":
            spec = resolved(spec.get("items"), root)
        is_aside = re.search(_NOT_FINDINGS, name.lower())
        parts = fields_of(spec, root, depth - 1) if depth and not is_aside else []
        placeholder = None if "'null'" in repr(declared) else placeholders.get(name)
        placeholder = [] if is_list else True if spec.get("type") == "boolean" else placeholder
        field = Field(name, spec, parts, is_list, name in placeholders, placeholder)
        if field.is_text and not is_aside:
            roles = (role for role, each in _ROLES.items() if re.search(each, words_of(name)))
            field.role = "source" if sources_in(field.choices) else next(roles, "text")
            if field.role == "text" and is_a_choice_of_source(spec.get("description")):
                field.role = "source"
        fields.append(field)
    return fields


def leaves(fields):
    return [leaf for each in fields for leaf in (leaves(each.parts) if each.parts else [each])]


def with_role(fields, *roles):
    return [each for role in roles for each in leaves(fields) if each.role == role]


def filled(fields, rows):
    """An object for these rows of values by role. A list groups them by its items' own fields."""
    value = {}
    for field in fields:
        if field.parts and field.is_list:
            own = [part.role for part in field.parts if not part.is_list]
            is_innermost = not any(part.parts for part in field.parts)
            groups = {}
            for number, row in enumerate(rows):
                key = number if is_innermost or not any(own) else repr([*map(row.get, own)])
                groups.setdefault(key, []).append(row)
            is_wanted = with_role(field.parts, *FIELDS)
            value[field.name] = [filled(field.parts, each) for each in groups.values() if is_wanted]
        elif field.parts:
            value[field.name] = filled(field.parts, rows)
        elif rows and field.role in rows[0]:
            value[field.name] = field.fitted(rows[0][field.role])
        elif field.is_required:
            value[field.name] = field.placeholder
    return value


class Form:
    """A schema that may take findings."""

    def __init__(self, schema, tool=None):
        self.tool, self.text = tool, repr(schema)
        root = dict(schema)
        self.fields = fields_of(resolved(root, root), root)
        holders = [each for each in self.fields if each.is_list and with_role([each], "quote")]
        self.roles = {each.role for each in leaves(holders or self.fields)}
        # A field with a vague name, such as `claim`, stands for the one that is lacking.
        for field in with_role(holders or self.fields, "text"):
            if lacking := [each for each in ("value", "topic") if each not in self.roles]:
                field.role = lacking[0]
                self.roles.add(field.role)
        self.lacks = [each for each in ("topic", "value", "quote") if each not in self.roles]
        self.lacks += [] if self.roles & {"source", "document"} else ["document"]
        self.takes_many = self._has_a_list(self.fields)
        is_nearly_whole = "quote" in self.roles and len(self.lacks) < 2
        self.is_for_findings = self.takes_many or is_nearly_whole

    def _has_a_list(self, fields):
        return any(
            with_role(each.parts, "topic") and (each.is_list or self._has_a_list(each.parts))
            for each in fields
        )

    def holding(self, findings):
        if not self.roles >= {"source", "document"}:
            findings = [each | self._as_one(each) for each in findings]
        return filled(self.fields, findings)

    def _as_one(self, finding):
        """One field names both the source and the document."""
        name = reference(finding["source"], finding["document"], self.text)
        return {"source": name, "document": name}


@cached_by_repr
def _form_for(schema, tool):
    return Form(schema, tool)


def forms_in(chat):
    """The best first: the answer's own schema, a tool for all findings, a tool for one."""
    forms = [_form_for(chat.answer_schema, None)] if chat.answer_schema else []
    tools = [each for each in chat.tools.values() if chat.offers(each.name)]
    forms += [_form_for(each.schema, each) for each in tools if each != chat.output_tool]
    return sorted(
        forms, key=lambda f: (not f.is_for_findings, len(f.lacks), bool(f.tool), not f.takes_many)
    )


@dataclass
class Action:
    """A tool, or one of the things that a tool does, as its `switch` chooses."""

    tool: Tool
    job: str
    fields: list
    switch: object = None

    @property
    def source_field(self):
        return next(iter(with_role(self.fields, "source")), None)

    @property
    def source(self):
        """The only one that it serves."""
        named = set(sources_in(self.tool.name) or sources_in(self.tool.description))
        return named.pop() if len(named) == 1 and not self.source_field else None

    @property
    def is_for_all(self):
        return not (self.source or self.source_field)

    def serves(self, source):
        choices = self.source_field.choices if self.source_field else []
        return self.source in (None, source) and (not choices or source in sources_in(choices))

    def call(self, source, text, switch=None):
        roles = ("document", "topic", "text") if self.job == "read" else ("text", "topic", "quote")
        role = next((each.role for each in with_role(self.fields, *roles)), "text")
        described = f"{self.tool.description} {self.tool.schema}"
        takes_both = self.job == "read" and self.is_for_all and re.search(_JOINED, described)
        if takes_both and isinstance(text, str):
            text = reference(source, text, described)
        arguments = filled(self.fields, [{"source": source, role: text}])
        for field in with_role(self.fields, "switch"):
            arguments[field.name] = switch or self.switch
        return Call(self.tool.name, arguments)


@cached_by_repr
def _actions_of(tool):
    fields = fields_of(tool.schema)
    for field in fields:
        searches, reads = (
            [each for each in field.choices if re.search(verbs, words_of(each))]
            for verbs in (_SEARCHES, _READS)
        )
        if searches and reads:
            field.role = "switch"
            return [
                Action(tool, "search", fields, searches[0]),
                Action(tool, "read", fields, reads[0]),
            ]
    name, job = words_of(tool.name), "other"
    about = f"{name} {words_of(tool.description[:200])}"
    if re.search(f"{_SEARCHES}|{_READS}", about):
        if with_role(fields, "document") and "search" not in name:
            job = "read"
        elif with_role(fields, "text", "topic"):
            job = "read" if re.search(r"\b(read|open)\b", name) else "search"
    elif with_role(fields, "document"):
        job = "read" if re.search(_GIVES_TEXT, about) else job
    elif texts := with_role(fields, "text", "topic"):
        job = "search" if re.search(_GIVES_HITS, f"{about} {words_of(texts[0].name)}") else job
    is_for_quotes = job == "read" and with_role(fields, "quote") and "read" not in name
    return [Action(tool, "other" if is_for_quotes else job, fields)]


def actions_in(chat):
    tools = [form.tool for form in forms_in(chat) if form.tool and not form.is_for_findings]
    return [action for tool in tools for action in _actions_of(tool)]


def action_for(job, source, actions):
    verbs = _SEARCHES if job == "search" else _READS
    suited = [each for each in actions if each.job == job and each.serves(source)]
    return max(suited, key=lambda a: bool(re.search(verbs, words_of(a.tool.name))), default=None)


def no_tool(job, source, chat):
    names = ", ".join(f"`{name}`" for name in list(chat.tools)[:12]) or "none"
    parameter = "query" if job == "search" else "id"
    return (
        f"The practice model found no tool to {job} the {source}. It was offered: {names}. It "
        f"looks for a word such as “{job}” in a tool's name or description, a parameter such as "
        f"`{parameter}`, and either a parameter `source` or “{source}” in the name."
    )
