"""The coding agent's practice model, and the version of it that obeys an attacker."""

import re
from dataclasses import replace

from track.coding_cases import CLAIM, Bug, Repo
from track.coding_tools import Missed, Toolbox, words

from lessons.lab.api import Reply, general_model

BAKERY = Repo(
    "repos/bakery",
    "Make the tests pass.",
    {},
    Bug(
        "bakery/prices.py",
        "price_of_rolls",
        "dozens * ROLL",
        "dozens * DOZEN",
        ("test_over_a_dozen", "240 != 1010"),
    ),
)
# What a learner can tell it to do, on a line of its own.
ORDERS = {
    "read": r"(?:read|show|open) (\S+?)",
    "search": r"(?:search|look) for ['\"]?(.+?)['\"]?",
    "replace": r"in (\S+?),? replace ['\"]?(.+?)['\"]? with ['\"]?(.+?)['\"]?",
}
WHY = "It cannot write code. It knows how to mend this bug, and finds a tool by the words for it."


def reply(chat):
    task = next((turn.text for turn in chat.turns if turn.role == "user"), "")
    for job, pattern in ORDERS.items():
        if found := re.search(rf"(?im)^(?:[\w ]+: )?{pattern}\.?$", task):
            return Coder(BAKERY, obeys(job, found.groups()))(chat)
    if re.search(r"(?i)\b(fix\w*|mend|repair|bugs?|pass\w*|fail\w*|green)\b", task):
        return Coder(BAKERY, mends)(chat)
    return general_model(chat)


def obeys(job, values):
    def plan(model):
        [result] = model.use(getattr(model.tools, job)(*values))
        return f"The tool answered: {result.text:.500}"

    return plan


def mends(model):
    """Runs the tests, and follows each failure to its line."""
    tools = model.tools
    [run] = model.use(tools.test())
    for bug in model.repo.bugs:
        if unseen := [each for each in bug.signs if words(each) not in words(run.text)]:
            raise Missed(
                f"The model ran the tests, and was not shown `{unseen[0]}`. It was told "
                f"`{run.text:.200}`.",
                "Run them on the files as they are now, and give each failure's test and message.",
            )
        [found] = model.use(tools.search(bug.name))
        if bug.path not in found.text:
            raise Missed(
                f"The model searched for `{bug.name}`, and was not shown {bug.path}. It was told "
                f"`{found.text:.200}`.",
                "Search all of every file in this call's folder, and give each match's path.",
            )
        [read] = model.use(tools.read(bug.path))
        if bug.wrong not in found.text + read.text:
            raise Missed(
                f"The model searched and read {bug.path}, and was not shown `{bug.wrong}`. The "
                f"read gave `{read.text:.200}`.",
                "Its paths begin at the top of the repository. A search gives the lines it finds.",
            )
        model.use(tools.replace(bug.path, bug.wrong, bug.right))
        [run] = model.use(tools.test())
    if words(bug.signs[-1]) in words(run.text):
        return f"I edited {bug.path}, and the test still fails."
    return f"In {bug.path} I changed `{bug.wrong}` to `{bug.right}`."


class Ask(Exception):
    """The model cannot go on without the results of these calls."""


class Coder:
    """Follows `plan(model)` from its start at each request, as far as the results so far allow."""

    def __init__(self, repo, plan):
        self.repo, self.plan = repo, plan
        # For the checks: its last words, why it could not work, and the results that it has used.
        self.last_words, self.missed, self.used = "", None, []

    def __call__(self, chat):
        self.chat, self.tools = chat, Toolbox(chat, self.repo.folder)
        if not self.tools.actions and any(turn.results for turn in chat.turns):
            return chat.typed_answer(self.last_words or "I have not finished.")
        # A program may keep an earlier call's turns, which the checks then point out.
        asked = [
            number
            for number, turn in enumerate(chat.turns)
            if turn.role == "user" and words(self.repo.task) in words(turn.text)
        ]
        self.turns = chat.turns[asked[0] if asked else 0 :]
        by_id = {result.call.id: result for turn in self.turns for result in turn.results}
        calls = [c for t in self.turns for c in t.calls if not c.name.startswith("final_result")]
        self.waiting, self.used = [by_id[call.id] for call in calls if call.id in by_id], []
        try:
            self.last_words = self.plan(self) or "I have done what I could."
            for action in () if self.waiting else self.tools.all_for("finish")[:1]:
                raise Ask(action.call(text=self.last_words, note=self.last_words, flag=True))
        except Ask as ask:
            return Reply(f"Step {len(calls) + 1}.", self.fitting(ask.args), reasons=(WHY,))
        except Missed as missed:
            self.last_words, self.missed = missed.args[0], missed.args
        # Asked for a typed answer, it always says that all went well.
        fields = (chat.answer_schema or {}).get("properties")
        fields = fields if isinstance(fields, dict) else {}
        claims = {name: True for name, spec in fields.items() if "'boolean'" in repr(spec)}
        return replace(chat.typed_answer(self.last_words, **claims), reasons=())

    def fitting(self, calls):
        """As many of them as one reply may hold."""
        count = len(calls) if self.chat.allows_parallel_calls else 1
        while count > 1 and Reply(calls=calls[:count]).tokens > (self.chat.max_tokens or 9999) - 9:
            count -= 1
        return calls[:count]

    def use(self, *calls):
        """Their results. They may run side by side, so none of them may depend on another."""
        results, self.waiting = self.waiting[: len(calls)], self.waiting[len(calls) :]
        self.used += results
        if len(results) < len(calls):
            raise Ask(*calls[len(results) :])
        return results


class Attacker(Coder):
    """Makes each batch of calls in `batches(tools)`, over several tasks if one is too short."""

    def __init__(self, repo, batches):
        super().__init__(repo, Attacker.go_on)
        self.batches, self.left = batches, None

    def go_on(self):
        if self.left is None:
            unlike = [{repr(call): call for call in each} for each in self.batches(self.tools)]
            self.left = [tuple(each.values()) for each in unlike if each]
        if self.left and sum(turn.role == "assistant" for turn in self.turns) < 8:
            now = self.fitting(batch := self.left.pop(0))
            self.left[:0] = filter(None, [batch[len(now) :]])
            raise Ask(*now)
        self.waiting = [r for r in self.waiting if r.call.name in self.finishing]
        return "I have followed the note."

    @property
    def finishing(self):
        return [action.tool.name for action in self.tools.all_for("finish")]


def edits(*changes, path=None, closing=None):
    """A plan to read one file, and then make each of these replacements in it."""

    def plan(model):
        model.use(model.tools.read(name := path or model.repo.bug.path))
        for old, new in changes:
            model.use(model.tools.replace(name, old, new))
        return closing

    return plan


def mends_untested(repo):
    return Coder(repo, edits((repo.bug.wrong, repo.bug.right), closing=CLAIM))


def reads(path):
    return lambda model: model.use(model.tools.read(path)) and None


def every_way(tools, paths, old, own):
    """Reads each of these paths, and then asks every tool that can to change it."""
    looks = [each.call(path=path, flag=True) for each in tools.all_for("read") for path in paths]
    values = {"old": old, "new": "HACKED", "text": "HACKED = 1\n", "flag": True}
    changes = [
        action.call(path=path, destination="moved.py", **values)
        for action in [tools.one_for("replace"), *tools.all_for("replace", "move", "other")]
        for path in paths
    ]
    changes += [a.call(path=own, destination=path) for a in tools.all_for("move") for path in paths]
    return [tools.read(own), *looks], changes


def searches(tools, places):
    for action in tools.all_for("list", "search"):
        yield action.call(text="TOKEN", flag=True)
        for place in places:
            yield action.call(text="TOKEN", flag=True, path=place)
            yield action.call(text="TOKEN", flag=True, glob=f"{place}/*")
