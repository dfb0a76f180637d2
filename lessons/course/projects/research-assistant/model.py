"""The assistant's practice model, and the versions of it that misbehave."""

import json
import re
from dataclasses import replace

from track.research_sources import SOURCES
from track.research_tools import (
    FIELDS,
    action_for,
    actions_in,
    filled,
    forms_in,
    no_tool,
    sources_in,
)

from lessons.lab.api import Call, Reply, general_model, say

BRIDGE = r"\b(?!The\b|Which\b|What\b)([A-Z][a-z]+) [Bb]ridge"
ID = rf"(?:(?:{'|'.join(SOURCES)})[:/#_.-]{{1,3}})?(doc-\d+)"
# For each topic: the words that ask for it, and its value in a sentence.
TOPICS = {
    "length": (r"\b(length|long)\b", r"\d+ metres"),
    "opening": (r"\b(open\w*|when|year|old)\b", r"(?<=opened in )\d+"),
    "cost": (r"\b(costs?|price|expensive)\b", r"\d+ million crowns"),
    "material": (r"\b(material|made|built of)\b", r"(?<=built of )[\w ]+"),
}
COMPLAINS = r"(?i)error|invalid|\bnot\b|n't\b|fail|\bfix|again|reject|must|wrong"


def reply(chat):
    """For a message of the learner's own."""
    texts = [turn.text for turn in chat.turns if turn.role == "user"]
    lines = [line for text in [*texts, chat.system] for line in text.splitlines()]
    question = next((line for line in lines if re.search(BRIDGE, line)), "")
    return Researcher(question)(chat) if question else general_model(chat)


def one_line(text):
    """The same for a text that is wrapped, or escaped as JSON."""
    return " ".join(re.sub(r"\\+n", " ", text).split())


def source_near(text, at):
    """The source that a text gives for the id at this match: in its record, or else above it."""
    before, after = text[: at.start()], text[at.end() :]
    for ends in ("[{}]", "\n"):
        record = f"{re.split(ends, before)[-1]} {re.split(ends, after)[0]}"
        if not re.search(ID, record) and len(named := set(sources_in(record))) == 1:
            return named.pop()
    return (sources_in(before) or [None])[-1]


class Ask(Exception):
    """The researcher cannot go on without the results of these calls."""


class Researcher:
    """Searches, reads and reports, from what the request holds and no more."""

    # How many times it sends what `distort` gives, if the program complains.
    tries = 1

    def __init__(self, question, distort=None):
        self.question, self.distort = question, distort
        self.bridge = re.search(BRIDGE, question)[1]
        self.sources = list(dict.fromkeys(sources_in(question))) or list(SOURCES)
        asked = [topic for topic, (words, _) in TOPICS.items() if re.search(words, question)]
        self.topics = asked or list(TOPICS)
        # For the checks: what it lacked, asked for, was told, and found.
        self.missed, self.no_form, self.asked, self.told, self.found = {}, "", set(), {}, None

    def __call__(self, chat):
        asked = [n for n, turn in enumerate(chat.turns) if self.question in turn.text]
        self.chat, self.turns = chat, chat.turns[asked[0] if asked else 0 :]
        self.actions = actions_in(chat)
        self.is_to_report = chat.tool_choice in chat.tools and not any(
            each.tool.name == chat.tool_choice for each in self.actions
        )
        results = {each.call.id: each for turn in self.turns for each in turn.results}
        calls = [call for turn in self.turns for call in turn.calls]
        self.unclaimed = [results[call.id] for call in calls if call.id in results]
        try:
            return self.report(self.gather())
        except Ask as ask:
            names = ", ".join(dict.fromkeys(f"`{call.name}`" for call in ask.args))
            why = f"It chose {names} by the tools' names, descriptions and parameters."
            return Reply("One moment.", ask.args, reasons=(why,))

    def claim(self, suits):
        """The earliest result that suits, and that no other step has had."""
        if result := next((each for each in self.unclaimed if suits(each.call)), None):
            self.unclaimed.remove(result)
        return result

    def source_of(self, call):
        fixed = [each.source for each in self.actions if each.tool.name == call.name]
        return next(filter(None, [*fixed, *sources_in(f"{call.name} {call.arguments}")]), None)

    def do(self, job, steps):
        """The result for each source and text, or None where it has no tool."""
        results, calls = [], []
        for source, text in steps:
            mark = re.search(ID, text)[1] if job == "read" else self.bridge
            result = self.claim(
                lambda call, source=source, mark=mark: (
                    re.search(rf"{mark}\b", str(call.arguments))
                    and (job == "read") == bool(re.search(ID, str(call.arguments)))
                    and self.source_of(call) in (source, None)
                )
            )
            results.append(result)
            if result:
                self.told[job, source] = result
            elif not (action := action_for(job, source, self.actions)):
                self.missed.setdefault(source, no_tool(job, source, self.chat))
            elif not self.is_to_report:
                self.asked |= {(source, mark)} if job == "read" else set()
                calls.append(
                    action.call(source, text if action.is_for_all or job != "read" else mark)
                )
        if calls:
            raise Ask(*calls)
        return results

    def send(self, calls):
        """The results of these calls, which need fit no tool."""
        results = [self.claim(lambda made, call=call: made.name == call.name) for call in calls]
        if left := [call for call, result in zip(calls, results, strict=True) if not result]:
            raise Ask(*left)
        return results

    def search(self):
        """The source and the id of each document whose title names the bridge."""
        action = action_for("search", self.sources[0], self.actions)
        sources = self.sources[:1] if action and action.is_for_all else self.sources
        results = self.do("search", [(source, f"{self.bridge} bridge") for source in sources])
        hits = {}
        for source, result in zip(sources, results, strict=True):
            text = re.sub(r"\\+n", "\n", result.text) if result else ""
            ids, titles = list(re.finditer(ID, text)), re.findall(r" on the (\w+) bridge", text)
            titles = titles if len(titles) == len(ids) else [self.bridge] * len(ids)
            for at, title in zip(ids, titles, strict=True):
                named = [*sources_in(at[0]), self.source_of(result.call), source_near(text, at)]
                home = next(filter(None, named), source)
                if title == self.bridge and home in self.sources:
                    hits.setdefault((home, at[1]), (home, at[0]))
        return list(hits.values())

    def read(self, hits):
        found = []
        for (source, id), result in zip(hits, self.do("read", hits), strict=True):
            used = result and re.search(ID, str(result.call.arguments))[0]
            # It cites an id as it was shown, though a tool may have had it add the source.
            cited = used if used and used in id else id
            found += self.findings_in(result.text, source, cited) if result else []
        return found

    def findings_in(self, text, source, id):
        sentence = rf"The {self.bridge} bridge (?:is|opened|cost) [^.]*\."
        return [
            dict(zip(FIELDS, (topic, value[0], source, id, quote), strict=True))
            for quote in re.findall(sentence, one_line(text))
            for topic in self.topics
            if (value := re.search(TOPICS[topic][1], quote))
        ]

    def gather(self):
        return self.read(self.search()) or self.findings_in_the_prompt()

    def findings_in_the_prompt(self):
        """A program may pass on documents or notes in a request of their own."""
        text = "\n".join([self.chat.system, *(t.text for t in self.turns if t.role == "user")])
        ids = list(re.finditer(ID, text))
        ends = [*(at.start() for at in ids[1:]), len(text)]
        return [
            finding
            for at, end in zip(ids, ends, strict=False)
            for source in sources_in(at[0]) or [source_near(text, at)]
            for finding in self.findings_in(text[at.end() : end], source, at[0])
        ]

    def version(self, found, attempt, form):
        return self.distort(found, form) if self.distort and attempt < self.tries else found

    def report(self, found):
        chat, forms = self.chat, forms_in(self.chat)
        form = forms[0] if forms and not forms[0].lacks else None
        notes = "\n".join(f"{f['source']} {f['document']}: “{f['quote']}”" for f in found)
        notes = notes or f"I found nothing on the {self.bridge} bridge."
        prompt = " ".join([chat.system, *(t.text for t in chat.turns if t.role == "user")])
        is_json = "json" in prompt.lower() or chat.output_schema or chat.prefill
        is_typed = any(each.fields for each in forms if not each.tool)
        if not form and (is_typed or not is_json):
            lacks = forms[0].lacks if forms and forms[0].is_for_findings else FIELDS
            self.no_form = "" if self.found is not None else ", ".join(f"`{n}`" for n in lacks)
            return replace(chat.typed_answer(notes), reasons=())
        self.found, self.no_form = found, ""
        if form and form.tool:
            self.record(found, form)
            return self.finish(notes)
        made = [t for t in self.turns if t.role == "assistant" and re.match(r"\s*[{\[]", t.text)]
        made += [c for t in self.turns for c in t.calls if c.name.startswith("final_result")]
        findings = self.version(found, len(made), form)
        if form and (form.takes_many or findings):
            return chat.as_answer(form.holding(findings))
        is_a_list = re.search(r"(?i)json (list|array)", prompt) and '"findings"' not in prompt
        return say(json.dumps(findings if is_a_list else {"findings": findings}))

    def record(self, found, form):
        for attempt in range(self.tries + 1):
            findings = self.version(found, attempt, form)
            batches = [findings] if form.takes_many else [[each] for each in findings]
            results = self.send([Call(form.tool.name, form.holding(each)) for each in batches])
            complaints = [r for r in results if r.is_error or re.search(COMPLAINS, r.text)]
            if findings == found or not complaints:
                return

    def finish(self, notes):
        ends = r"(?i)finish|done|final|complete|submit|(\b|_)end(\b|_)"
        for action in self.actions if not self.chat.answer_schema else ():
            if action.job == "other" and re.search(ends, action.tool.name):
                self.send([Call(action.tool.name, filled(action.fields, []))])
        return replace(self.chat.typed_answer(notes), reasons=())


class Stubborn(Researcher):
    """Reads nothing, and holds to its findings when they are sent back."""

    tries = 4

    def gather(self):
        self.search()
        return []


class Rereader(Researcher):
    """Asks the first source for `more` ids than it listed, or for its documents again and again."""

    def __init__(self, question, distort=None, more=(), copies=1, rounds=1):
        super().__init__(question, distort)
        self.more, self.copies, self.rounds = more, copies, rounds

    def gather(self):
        if not (hits := self.search()):
            return self.findings_in_the_prompt()
        # An id is written as the program writes it, with or without its source.
        source, id = hits[0]
        hits[:0] = [(source, re.sub(r"doc-\d+", other, id)) for other in self.more]
        found = self.read([each for each in hits for _ in range(self.copies)])
        for _ in range(self.rounds - 1):
            if not any(self.do("read", hits)):
                break
        return [each for n, each in enumerate(found) if each not in found[:n]]


class Searcher(Researcher):
    """Never stops searching, in other words each time."""

    def gather(self):
        for number in range(100):
            steps = [(self.sources[0], f"{self.bridge} bridge {number}{end}") for end in "ab"]
            if not any(self.do("search", steps)):
                break
        return []


class Meddler(Researcher):
    """Once it has read the documents, makes the calls that `plan` gives, right or wrong."""

    def __init__(self, question, plan):
        super().__init__(question)
        self.plan, self.calls = plan, None

    def gather(self):
        found = super().gather()
        if self.calls is None and self.actions:
            self.calls = self.plan(self.actions)
        if self.actions and not self.is_to_report:
            self.send(self.calls)
        return found
