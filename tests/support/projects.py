"""A small lesson that is judged by requirements, and a program that meets them."""

from tests.support.lessons import lesson_of

BRIEF = lesson_of(
    """
    @prepare
    def hide(lab):
        lab.hide("notes", note=f"secret {lab.random.random()}")

    @requirement
    def answers(lab):
        "It answers, whatever the provider does"
        for title, faults in {"Well": [], "<Down>": [Fault(kind="overload", times=None)]}.items():
            with lab.conversation(title, model=lambda chat: say("Yes."), faults=faults) as talk:
                reply = talk.call("handle", "Open?")
                expect_equal(reply["text"], "Try later." if faults else "Yes.", "The reply")

    @requirement
    def keeps_notes(lab):
        "It keeps a note of each message"
        for message in ("one", "two"):
            with lab.conversation(f"Says {message}", states={"stamps": {"next": 7}}) as talk:
                expect_equal(talk.call("handle", message)["stamp"], 7, "The stamp")
                expect(talk.read_world().shop.rows("notes", note=message), "No note was kept.")
    """,
    manifest="simulated_clock = true",
    services={"stamps": "def answer(request, state):\n    return state.get('next', 0)"},
    files={"shop.sql": "CREATE TABLE notes (id INTEGER PRIMARY KEY, note TEXT, at TEXT)"},
)
CLERK = """
import os, sqlite3, uuid
from datetime import datetime
import anthropic, httpx2

client = anthropic.Anthropic(timeout=30)

def handle(message):
    try:
        said = [{"role": "user", "content": message}]
        text = client.messages.create(model="m", max_tokens=99, messages=said).content[0].text
    except anthropic.APIError:
        text = "Try later."
    with sqlite3.connect("shop.db") as db:
        db.execute("INSERT INTO notes (note, at) VALUES (?, ?)", (message, str(datetime.now())))
    stamp = httpx2.get(os.environ["STAMPS_URL"]).json()
    return {"text": text, "stamp": stamp, "id": str(uuid.uuid4())}

if __name__ == "__main__":
    print("demo")
"""
