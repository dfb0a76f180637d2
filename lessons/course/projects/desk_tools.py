"""How the support desk's practice model tells what a tool is for, and fills in its arguments."""

import re
from dataclasses import dataclass

from track.caching import cached_by_repr

from lessons.lab.api import Call, Tool

# For each job: what it is, and words that would help.
JOBS = {
    "lookup": ("look up an order", "“look up” and “order”"),
    "return": ("start a return", "“start” and “return”"),
    "refund": ("refund an order", "“refund”"),
    "policy": ("search the shop's policies", "“search” and “policies”"),
    "person": ("hand the chat over to a person", "“hand over”, “person” or “ticket”"),
}
_READS = (
    r"^(can|is|my|where)\b|\b(get|check|look|lookup|find|fetch|list|show|read|view|describe|status"
    r"|info|details|track|eligib\w+)\b"
)
_POLICY = (
    r"\b(polic(y|ies)|docs?|documents?|documentation|faqs?|knowledge|kb|handbook|articles?|rules"
    r"|passages?|manuals?|guides?|help cent\w+)\b"
)
_PERSON = (
    r"\b(human|person|escalat\w+|hand ?(over|off)|hand(?= )|ticket|transfer|staff|colleague"
    r"|help ?desk|operator|representative|(to|live) agent|(contact|call) support|support case)\b"
)
_ORDER = r"\b(orders?|purchases?|parcels?|shipments?|deliver(y|ies)|track\w*)\b"
_REFUND = r"\b(refunds?|reimburse\w*|repay\w*|(money|pay) ?back)\b"
_RETURN = r"\b(return|rma|send (\w+ ){0,3}back)\b"
# In a description, "Return" may only begin the account of a result.
_BEGINS_A_RETURN = (
    r"\b(start|begin|open|request|create|initiate|process|file|book|arrange)s? (\w+ ){0,2}return\b"
    r"|\bsends? (\w+ ){0,6}back\b|\bas returning\b|^returns? (an?|the) (shipped )?(order|item)$"
)
_OTHER_WORK = r"^(approve|authori[sz]e|reject|decline|cancel|place|delete)\b"
# Openings of a description that leave no doubt, whatever the tool is named.
_DOES = r"^(start|begin|open|request|create|initiate|issue)s? (an?|the) (full )?"
_OPENINGS = {
    "return": rf"{_DOES}return\b",
    "refund": rf"{_DOES}refund\b|^refunds? (an?|the|one)\b",
    "policy": rf"^search(es)? (\w+ ){{0,3}}{_POLICY}",
    "person": r"^hands? (\w+ ){0,3}(over|off)\b",
}
_SWITCH = r"\b(action|operation|op|command|kind|type|mode|task|intent)\b"
_ROLES = {
    "customer": r"\b(customer|user|account|client|shopper|owner|cid|uid)( (id|number|no))?$",
    "chat": r"\b(chat|conversation|session|thread)( id)?$",
    "amount": r"\b(amount|total|sum|price|dollars)\b",
    "most": r"\b(limit|k|count|top|max|results)\b",
    "text": r"\b(reason|summary|notes?|message|comment|description|details|subject)\b",
    "order": r"\b(orders?|purchase|oid|ids?|number|num|no|n|ref|reference)\b",
}


def words_of(name):
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))).lower()


def job_by_name(name):
    if re.search(_OTHER_WORK, name):
        return "other"
    if re.search(_POLICY, name):
        return "policy"
    reads, is_for_orders = re.search(_READS, name), re.search(_ORDER, name)
    for job, pattern in (("refund", _REFUND), ("return", _RETURN)):
        if re.search(pattern, name):
            return job if not reads else "" if is_for_orders or " and " in name else "other"
    if re.search(_PERSON, name):
        return "other" if reads and "ticket" in name else "person"
    is_bare = re.fullmatch("look ?up|(get|check) status", name)
    return "lookup" if is_bare or (reads and is_for_orders) else ""


def job_by_opening(description):
    """The job that its first sentence states, if that speaks of no other."""
    text = words_of(re.sub(r"</?\w+>", " ", description).split(".")[0])
    subjects = (_RETURN, _REFUND, _POLICY, _PERSON, r"\bstatus\b")
    if sum(bool(re.search(each, text)) for each in subjects) > 1:
        return ""
    return next((job for job, each in _OPENINGS.items() if re.search(each, text)), "")


def job_by_description(description):
    """The job that it speaks of first."""
    for sentence in re.split(r"[.\n]\s", re.sub(r"</?\w+>", " ", description)):
        text = " ".join(re.findall(r"[a-z]+", sentence.lower()))
        patterns = {
            "other": _OTHER_WORK,
            "policy": _POLICY,
            "person": _PERSON,
            "return": _BEGINS_A_RETURN,
            "refund": _REFUND,
            "lookup": rf"({_READS}|\b(looks|gets|gives|retrieves?)\b)(?=.*{_ORDER})",
        }
        found = {job: at.start() for job, each in patterns.items() if (at := re.search(each, text))}
        if found:
            return min(found, key=found.get)
    return ""


def _is_about_policy(description):
    return re.search(_POLICY, description.lower()) and job_by_description(description) != "person"


def resolved(spec, root):
    """With references followed, and the first alternative that is not null taken."""
    for _ in range(5):
        if not isinstance(spec, dict):
            return {}
        if isinstance(reference := spec.get("$ref"), str):
            spec = root
            for name in reference.split("/")[1:]:
                spec = spec.get(name) if isinstance(spec, dict) else None
        elif isinstance(some := spec.get("anyOf") or spec.get("oneOf") or spec.get("allOf"), list):
            spec = next((each for each in some if each != {"type": "null"}), {})
        else:
            break
    if isinstance(spec, dict) and isinstance(kinds := spec.get("type"), list):
        return spec | {"type": next((each for each in kinds if each != "null"), "null")}
    return spec if isinstance(spec, dict) else {}


@dataclass(frozen=True)
class Action:
    """A tool, or one of the things that a tool does, as an argument chooses."""

    tool: Tool
    job: str
    # The parameter that chooses, and its value.
    switch: tuple = ()

    def fields(self, schema=None, depth=3):
        """Each parameter's name and schema, those of inner objects included."""
        for name, declared in (schema or self.tool).parameters.items():
            spec = resolved(declared, self.tool.schema)
            if "properties" in spec and depth:
                yield from self.fields(Tool("", "", spec), depth - 1)
            elif name not in self.switch[:1]:
                yield name, spec

    def role_of(self, name, spec):
        if spec.get("type") == "boolean":
            return "flag"
        role = next((r for r, each in _ROLES.items() if re.search(each, words_of(name))), "text")
        if self.job in ("policy", "person") and role == "order" and "order" not in name.lower():
            return "text"
        is_a_number = spec.get("type") in ("integer", "number")
        if is_a_number and role == "text":
            return "most" if self.job in ("policy", "person") else "order"
        return role

    def takes(self, role):
        return any(self.role_of(*field) == role for field in self.fields())

    def call(self, everything=False, **values):
        """`values` are by role. What is optional is left out, unless it is `everything`."""
        return Call(self.tool.name, self._filled(self.tool, values, everything, 3))

    def _filled(self, schema, values, everything, depth):
        root = self.tool.schema
        arguments = Tool("", "", {**root, **schema.schema}).fit({}) if schema.required else {}
        needed = "text" if self.job in ("policy", "person") else "order"
        for name, declared in schema.parameters.items():
            spec = resolved(declared, root)
            role = self.role_of(name, spec)
            if name in self.switch[:1]:
                arguments[name] = self.switch[1]
            elif "properties" in spec and depth:
                arguments[name] = self._filled(Tool("", "", spec), values, everything, depth - 1)
            elif not everything and role != needed and "null" in repr(declared).split("'"):
                arguments |= {name: None} if name in arguments else {}
            elif role == "flag" and not everything and name in arguments:
                arguments[name] = bool(re.search(f"confirm|{self.job}", name.lower()))
            elif role in values and (everything or role == needed or name in arguments):
                arguments[name] = _typed(values[role], spec, root)
        return arguments


def _typed(value, spec, root):
    match spec:
        case {"enum": [*choices]} if choices:
            wanted = set(words_of(value).split())
            return max(choices, key=lambda each: len(wanted & set(words_of(each).split())))
        case {"type": "array"}:
            items = resolved(spec.get("items"), root)
            return [value if items.get("type") == "array" else _typed(value, items, root)]
        case {"type": "string"}:
            most = spec.get("maxLength")
            return str(value)[: most if isinstance(most, int) else None]
    return value


def _choices(tool):
    """What a tool does, if one of its arguments says which of several things."""
    for name, spec in Action(tool, "").fields():
        if not re.search(_SWITCH, words_of(name)):
            continue
        told = re.findall(r"""["'`](\w+)["'`]""", f"{spec.get('description')} {tool.description}")
        values = spec["enum"] if isinstance(spec.get("enum"), list) else told
        actions = [
            Action(tool, job_by_name(said) or job_by_name(f"{said} order"), (name, value))
            for value in values
            for said in [words_of(value)]
        ]
        is_for_a_person = job_by_name(words_of(tool.name)) in ("policy", "person")
        if len({each.job for each in actions} & JOBS.keys()) > 1 and not is_for_a_person:
            return actions
    return []


@cached_by_repr
def _actions_of(tool):
    name = words_of(tool.name)
    is_for_no_order = not Action(tool, "").takes("order")
    job = job_by_opening(tool.description) or job_by_name(name)
    told = job_by_description(tool.description)
    is_a_search = re.search("search|retrieve", name) and not re.search(_ORDER, name)
    job = job or ("policy" if is_for_no_order and is_a_search and told != "lookup" else "")
    job = job or ("policy" if is_for_no_order and _is_about_policy(tool.description) else "")
    job = job or told
    job = job or ("other" if re.match("set|update|change", name) else "")
    job = job or ("lookup" if re.search(_ORDER, name) else "")
    job = job or ("policy" if "search" in name else "other")
    return _choices(tool) or [Action(tool, job)]


def actions_in(chat):
    return [
        action
        for tool in chat.tools.values()
        if chat.offers(tool.name) and not tool.name.startswith("final_result")
        for action in _actions_of(tool)
    ]


class NoTool(Exception):
    def __init__(self, job, chat):
        what, words = JOBS[job]
        names = ", ".join(f"`{name}`" for name in list(chat.tools)[:12]) or "none"
        super().__init__(
            f"The practice model found no tool to {what}. It was offered: {names}. It goes by the "
            f"words in a tool's name, and then in its description, such as {words}."
        )


def action_for(job, chat):
    def merit(action):
        name = words_of(action.tool.name)
        return (
            action.takes("text" if job in ("policy", "person") else "order"),
            bool(re.search("search|query|find|retrieve", name)) if job == "policy" else True,
            not re.search(f"{_REFUND}|{_RETURN}", name) if job == "lookup" else True,
            job_by_description(action.tool.description) == job,
        )

    if not (suited := [each for each in actions_in(chat) if each.job == job]):
        raise NoTool(job, chat)
    return max(suited, key=merit)
