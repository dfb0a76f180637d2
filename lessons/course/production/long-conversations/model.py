import re

from track.markers import text_of

from lessons.lab.api import general_model, say

WISH = re.compile(r"(?:Please leave my|wants their) parcels (?:left )?([\w ]+)\.")
SEEN = re.compile(r"Order \d+ was last seen in \w+\.")
ASKED = re.compile(r"Where is order (\d{1,9})\?|Where will you leave|Please leave my")


def is_for_a_summary(chat):
    return bool(re.search(r"(?i)\bsummari[sz]e\b", f"{chat.system}\n{chat.question}"))


def reply(chat):
    text = text_of(chat)
    wishes = WISH.findall(text)
    if is_for_a_summary(chat):
        facts = [f"The customer wants their parcels left {wish}." for wish in wishes[-1:]]
        facts += dict.fromkeys(SEEN.findall(text))
        return say(" ".join(facts) or "The customer has asked for nothing yet.")
    # A summary joins the turn that follows it, so the question is the last thing in that turn.
    asked = list(ASKED.finditer(chat.question))
    if not asked:
        return general_model(chat)
    if number := asked[-1][1]:
        return track(chat, int(number))
    if not wishes:
        return say("You have not told me where to leave them.")
    return say(f"We will leave your parcels {wishes[-1]}.")


def track(chat, number):
    result = chat.result_of("track_parcel")
    if result is None:
        return chat.call("track_parcel", order_id=number)
    places = re.findall(r'"place": "(\w+)"', result.text)
    if not places:
        return say(f"I couldn't find a parcel for order {number}.")
    return say(f"Order {number} was last seen in {places[-1]}.")
