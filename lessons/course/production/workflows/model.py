import re

from lessons.lab.api import general_model, say

WORDS = {
    "delivery": r"deliver|shipping|parcel|arriv",
    "returns": r"return|send .{0,20}back",
    "payments": r"charge|\bpay|refund|invoice|discount",
    "warranty": r"warranty|broke|fault",
}
ROLES = {
    "router": r"Name the desks()",
    "writer": r"You are the shop's (\w+) desk",
    "reviewer": r"You review drafts from the (\w+) desk",
    "agent": r"You are the shop's support agent()",
}


def role_of(chat):
    """Which of the lesson's prompts a request has, and for which desk."""
    for role, pattern in ROLES.items():
        if found := re.search(pattern, chat.system):
            return role, found[1]
    return "", ""


def reply(chat):
    role, desk = role_of(chat)
    notes = dict(re.findall(r"Notes on (\w+): (.*)", chat.system))
    said = "\n".join(turn.text for turn in chat.turns)
    if role == "router":
        return say(", ".join(desks_for(said)))
    if role == "writer":
        return say(draft(notes.get(desk), said))
    if role == "reviewer":
        return say(review(notes.get(desk, ""), said))
    if role == "agent":
        return say("\n\n".join(draft(notes.get(name), said) for name in desks_for(said)))
    return general_model(chat)


def desks_for(message):
    names = []
    for sentence in re.findall(r"[^.?!]*\w[^.?!]*", re.sub(r"</?\w+>", "", message).lower()):
        names += [name for name, words in WORDS.items() if re.search(words, sentence)] or ["other"]
    return list(dict.fromkeys(names)) or ["other"]


def draft(notes, said):
    """It misquotes one figure, until it is told so."""
    if notes is None:
        return "My notes do not cover that."
    return notes if "do not say 60" in said else notes.replace("30 days", "60 days")


def review(notes, said):
    wrong = [days for days in re.findall(r"\d+(?= days)", said) if f"{days} days" not in notes]
    return f"The notes do not say {wrong[0]} days." if wrong else "OK"
