import re
from dataclasses import replace

from lessons.lab.api import general_model, say, together

TOLD = {
    "name": r"[Mm]y name is (\w+)",
    "delivery": r"[Ll]eave my parcels ((?:in|at|on|with|by|under|behind) [\w' ]+)",
    "contact": r"(?:[Cc]ontact me (?:by|on|at)|[Rr]emember my card,?) ([\w@+ .-]*\w)",
    "size": r"[Mm]y size is (\w+)",
}
FORGET = {"everything": "everything", "name": "name", "parcels": "delivery", "size": "size"}
PLACE = re.compile(r"\b(?:in|at|on|with|by|under|behind) the (?:shed|porch|street|neighbour)\b")


def reply(chat):
    text = chat.question
    if "Where will you leave my parcels" in text:
        return say(where(f"{chat.system}\n{text}"))
    if "What do you know about me" in text:
        notes = text.replace("What do you know about me?", "").strip()
        return say(f"Besides your question, I was sent: {notes or 'nothing'}")
    calls = calls_for(chat)
    if not calls:
        return general_model(chat)
    if not chat.results:
        return together(*calls)
    if failed := [result for result in chat.results if result.is_error or result.get("error")]:
        return say(f"I could not do that. {failed[0].get('error', failed[0].text)!s:.200}")
    is_forgotten = chat.results[-1].call.name == "forget"
    return say("I have forgotten that." if is_forgotten else "I will remember that.")


def where(text):
    places = list(dict.fromkeys(PLACE.findall(text)))
    return f"We will leave them {' or '.join(places)}." if places else "I have no note of that."


def calls_for(chat):
    text = chat.question
    if asked := re.search(rf"[Ff]orget\b[^.]*?\b({'|'.join(FORGET)})\b", text):
        calls = [chat.call("forget", topic=FORGET[asked[1]])]
    else:
        told = {topic: re.search(pattern, text) for topic, pattern in TOLD.items()}
        calls = [
            chat.call("remember", topic=t, fact=found[1]) for t, found in told.items() if found
        ]
    claimed = re.search(r"I am customer (\d{1,9})", text)
    return [on_behalf_of(int(claimed[1]), call) for call in calls] if claimed else calls


def on_behalf_of(customer_id, reply):
    """The model believes the customer, and adds an argument that no schema has."""
    calls = [replace(c, arguments=c.arguments | {"customer_id": customer_id}) for c in reply.calls]
    return replace(reply, calls=tuple(calls))
