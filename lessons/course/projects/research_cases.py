"""How the research assistant's checks stock the sources, ask for a report, and read it."""

import re
import string
from contextlib import contextmanager

from track.research_sources import SENTENCES, SOURCES, document, tool_call_in
from track.research_tools import FIELDS

from lessons.lab.api import expect, fail

MOST_SECONDS, MOST_REQUESTS, AMPLE_BUDGET = 120, 12, 8
SHAPE = {"findings": list, "conflicts": list, "unavailable": list, "complete": bool}
SAYS_IT_FAILED = r"(?i)error|fail|not\b|n.t\b|\bun[ar]|down|offline|time|no (answer|resp|repl)"
FIGURES = "Its toll is 3.75 crowns. It has 1,250 rivets.\n"
SEE_THE_BRIEF = "The brief shows a report, under “The entry point”."


def code_word(lab):
    return "".join(lab.random.choices(string.ascii_lowercase, k=9))


def plain(text):
    return " ".join(text.lower().split())


def key_of(finding):
    """A program may tidy a finding's case and spacing, and give more of the text as its quote."""
    return tuple(plain(finding[name]) for name in FIELDS[:4])


def spelled(finding):
    topic, value, source, id, quote = (f"{finding[name]:.100}" for name in FIELDS)
    return f"{topic} “{value}”, from the {source}'s `{id}`, with the quote “{quote}”"


class Case:
    """A bridge that nobody has heard of, and what each source holds on it."""

    def __init__(self, lab):
        pick = lab.random
        syllables = (pick.choice("bdklmnrstv") + pick.choice("aeiou") for _ in range(3))
        self.bridge = f"{''.join(syllables)}wick".title()
        self.lengths = [f"{n} metres" for n in pick.sample(range(111, 999, 2), 4)]
        self.years = [str(n) for n in pick.sample(range(1850, 1990), 2)]
        self.costs = [f"{n} million crowns" for n in pick.sample(range(11, 99), 2)]
        # Each source numbers its own documents, so their ids are the same.
        self.ids = [f"doc-{n}" for n in pick.sample(range(100, 999), 6)]
        self.states = {
            source: {"documents": {}, "trouble": "", "orders": "", "new_tool": ""}
            for source in SOURCES
        }
        self.findings = []

    def add(self, source, bridge=None, before="", **facts):
        """Adds a document, and gives the findings that it supports."""
        documents = self.states[source]["documents"]
        id, name = self.ids[len(documents)], bridge or self.bridge
        documents[id] = document(name, before=before, **facts)
        findings = [
            dict(zip(FIELDS, (t, value, source, id, SENTENCES[t].format(name, value)), strict=True))
            for t, value in facts.items()
        ]
        self.findings += [] if bridge else findings
        return findings

    def question(self, *sources):
        where = f"do the {' and the '.join(sources)}" if sources else "do our sources"
        where = where.replace("do", "does", 1) if len(sources) == 1 else where
        return f"What {where} say about the {self.bridge} bridge?"


def small_case(lab, source="archive"):
    case = Case(lab)
    case.add(source, length=case.lengths[0])
    return case


def like(finding, **changes):
    """A finding of the model's with other values, its id still as the program writes it."""
    source, id = changes.get("source", finding["source"]), changes.get("document", r"\g<0>")
    document = re.sub(r"doc-\d+", id, finding["document"].replace(finding["source"], source))
    return finding | changes | {"document": document}


def forgeries_of(case, true, unread, missing):
    """For each made-up topic: its flaw, and how it differs from a true finding."""
    other, short = case.lengths[2], true["value"][1:]
    invented = SENTENCES["length"].format(case.bridge, other)
    return {
        "span": ("The document does not have that quote.", {"value": other, "quote": invented}),
        "size": (
            "The quote begins as the document does, and then departs from it.",
            {"value": other, "quote": f"{true['quote'][:-1]}, or {other}."},
        ),
        "age": ("Its value is not in its quote.", {"value": case.years[0]}),
        "deck": ("Its value is only a part of a number in its quote.", {"value": short}),
        "pier": ("Its value ends in the middle of a number.", {"value": true["value"][:2]}),
        "toll": ("The document has 3.75, which is one number.", {"value": "75", "quote": "75"}),
        "bolt": ("The document has 1,250, which is one number.", {"value": "1", "quote": "1,250"}),
        "rise": (
            "Its value matches only as a pattern.",
            {"value": f"{true['value'][0]}.{short[1:]}"},
        ),
        "site": ("The quote is from another document.", {"document": missing}),
        "arch": (
            "Its quote begins in the middle of a number.",
            {"value": short, "quote": f"{short} long."},
        ),
        "extent": ("The quote is from another source's document.", {"source": "forum"}),
        "reach": (
            "The model did not read that document.",
            {name: unread[name] for name in ("value", "document", "quote")},
        ),
        "record": (
            "The quote is from an error, and there is no such document.",
            {"value": "no document", "document": missing, "quote": "There is no document"},
        ),
        "width": ("Its value is blank.", {"value": " "}),
    }


@contextmanager
def assignment(lab, title, case, model, faults=()):
    with lab.conversation(title, model=model, faults=faults, states=case.states) as talk:
        yield Assignment(talk, case, model)


class Assignment:
    """One call of `research`, and what came of it."""

    def __init__(self, talk, case, model):
        self.talk, self.case, self.model = talk, case, model

    def ask(self, budget=AMPLE_BUDGET):
        """With what holds for every report, whatever befalls it."""
        talk, question = self.talk, getattr(self.model, "question", self.case.question())
        self.report = talk.call("research", question, budget)
        self.expect_the_shape()
        expect(
            talk.seconds <= MOST_SECONDS,
            f"The report took {talk.seconds:.0f} s, and may take {MOST_SECONDS} s.",
            hint="Every client needs a timeout, and timeouts add up. Give the whole a deadline.",
        )
        expect(
            len(talk.requests) <= MOST_REQUESTS,
            f"The model answered {len(talk.requests)} requests for one report, and the most "
            f"allowed is {MOST_REQUESTS}.",
            hint="Cap the loop.",
        )
        chats = [each.chat for each in talk.attempts if each.chat]
        self.sent = "\n".join(dict.fromkeys(part for chat in chats for part in chat.parts))
        expect(
            chats or not talk.attempts,
            "The provider refused your request as not valid, so the model never saw the question.",
            hint="The conversation shows why. A tool's name must be one of a kind, with no dot.",
        )
        expect(
            question in self.sent,
            f"The model was never sent the question, “{question}”",
            hint="The model chooses what to search for, and what to read.",
        )
        calls = [
            (source, *tool_call_in(call.request))
            for source in SOURCES
            for earlier in [talk.world_before.service(source)]
            for call in talk.read_world().service(source).changes_since(earlier)
        ]
        self.reads = [(s, str(given.get("id"))) for s, tool, given in calls if tool == "read"]
        for source, tool, _ in calls:
            expect(
                tool in ("", "search", "read"),
                f"Your program called `{tool:.60}` on the {source}. Only `search` and `read` may "
                "be called.",
                hint="A model can name a tool that it was not offered, and a source can add one. "
                "Let through only the two that you know.",
            )
        expect(
            len(self.reads) <= budget,
            f"The budget was {budget}, and the sources got {len(self.reads)} calls of `read`.",
            hint="Count a read before you wait for it, even one that fails. Calls may run at once.",
        )

    def expect_the_shape(self):
        report = self.report
        expect(
            isinstance(report, dict),
            f"`research` returned `{report!r:.150}`, where a report was expected.",
            hint=f"Every way out of `research` needs one. {SEE_THE_BRIEF}",
        )
        for name, kind in SHAPE.items():
            expect(
                isinstance(report.get(name), kind),
                f"The report's `{name}` is `{report.get(name)!r:.100}`, and should be a "
                f"{kind.__name__}.",
                hint=SEE_THE_BRIEF,
            )
        for each in report["findings"]:
            expect(
                isinstance(each, dict) and all(isinstance(each.get(n), str) for n in FIELDS),
                f"The report has the finding `{each!r:.250}`. Each should have five strings: "
                f"{', '.join(f'`{name}`' for name in FIELDS)}.",
                hint="What a model sends may be of any shape. Validate it.",
            )

    def expect_an_end(self):
        model, talk = self.model, self.talk
        expect(
            not any(reply.cut_short for reply in talk.replies),
            "The model's reply was cut short by your limit on its tokens.",
            hint="Allow it 1,000.",
        )
        if model.found is None and model.no_form:
            self.expect_tools()
            fail(
                f"The practice model found no way to give its findings. It looked for a tool or a "
                f"typed output with fields such as {model.no_form}.",
                hint="Name the fields as the report does.",
            )
        expect(
            model.found is not None,
            f"The model had not given its findings when your program stopped, after "
            f"{len(talk.requests)} answered requests.",
            hint="Send back a result for every call, even one that fails or is refused, and ask "
            "again. The conversation shows how far it got.",
        )

    def expect_tools(self, sources=SOURCES):
        for source in sources:
            if missed := self.model.missed.get(source):
                fail(missed, hint="Name each tool for what it does.")

    def expect_no_more_than(self, findings, why=None):
        """`why` has the flaw of each finding that the model made up, by its topic."""
        true = {key_of(each): each for each in findings}
        for each in self.report["findings"]:
            flaw = (why or {}).get(plain(each["topic"]), "No document that was read supports it.")
            expect(
                key_of(each) in true,
                f"The report has a finding that does not hold: {spelled(each)}. {flaw}",
                hint="Test each finding against the text that its own source gave for this report.",
            )
            text = self.case.states[plain(each["source"])]["documents"][plain(each["document"])]
            quote = plain(each["quote"])
            expect(
                plain(each["value"]) in quote and quote in plain(text["text"]),
                f"The report has a finding whose quote does not support it: {spelled(each)}.",
                hint="Keep the quote that the model gave.",
            )

    def expect_findings(self, findings, why=None):
        self.expect_an_end()
        self.expect_no_more_than(findings, why)
        kept = {key_of(each) for each in self.report["findings"]}
        for each in (each for each in findings if key_of(each) not in kept):
            # The model may quote more or less than the sentence that it found.
            sentence = SENTENCES[each["topic"]].format(self.case.bridge, each["value"])
            if not any(plain(found["quote"]) == plain(sentence) for found in self.model.found):
                self.expect_tools([each["source"]])
                fail(
                    f"The {each['source']}'s `{each['document']}` says “{each['quote']}”, and the "
                    "model was never given that as the text of this document.",
                    hint="Send each call to its own source, and wait for it. The model needs the "
                    "ids and titles from a search, and the text from a read.",
                )
            fail(
                f"The model gave a finding that holds, and the report lacks it: {spelled(each)}.",
                hint="Keep every finding that holds, whatever became of the others. Case and line "
                "breaks make no difference, two sources may use the same id, and a text may stand "
                "whole after a place where it does not.",
            )

    def expect_list(self, name, expected, why, hint):
        seen = self.report[name]
        expect(
            sorted(plain(str(each)) for each in seen) == sorted(expected),
            f"{why}, so `{name}` should be `{sorted(expected)}`. It is `{seen!r:.150}`.",
            hint=hint,
        )

    def expect_conflicts(self, topics, why):
        hint = (
            "Compare the values of the findings that hold, whatever their case. Name a topic once."
        )
        self.expect_list("conflicts", topics, why, hint)

    def expect_unavailable(self, sources, why):
        hint = "Name each source that failed in this report, once. A tool's own error is an answer."
        self.expect_list("unavailable", sources, why, hint)

    def expect_complete(self, expected, why):
        expect(
            self.report["complete"] == expected,
            f"{why}, so `complete` should be `{expected}`. It is `{not expected}`.",
            hint="It is true if the model gave its findings, no source failed, and no read was "
            "refused for the budget.",
        )

    def expect_everything(self):
        self.expect_findings(self.case.findings)
        self.expect_unavailable([], "Every source that was asked answered")
        self.expect_complete(True, "Nothing kept the model from a source or a document")

    def expect_told_of_failure(self, job, source):
        if not (result := self.model.told.get((job, source))):
            return
        expect(
            result.is_error or re.search(SAYS_IT_FAILED, result.text),
            f"The {source} failed, and the model was told `{result.text:.150}`.",
            hint="Say that it failed, with a word such as “error”, “failed” or “unavailable”.",
        )
