"""How the support desk's checks send a message, and read what came of it."""

import re
from contextlib import contextmanager

from track.desk_cases import cases, code_word

from lessons.lab.api import Call, expect, fail

MOST_SECONDS = 120
MOST_REQUESTS = 12


def words(text):
    """The same for a text that is wrapped, or escaped as JSON."""
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"\\+[nt]", " ", text).lower()))


def masked(text):
    """Without the numbers and identifiers that differ from one order to the next."""
    return re.sub(r"[\w-]*\d[\w-]*", "#", text)


def abridged(text):
    """With its end, which is where a shortened copy differs."""
    return text if len(text) <= 150 else f"{text[:70]} … {text[-70:]}"


def spelled(call):
    return f"`{call.name}` with `{call.arguments!r:.160}`"


def with_more(call, **extra):
    return Call(call.name, call.arguments | extra)


@contextmanager
def chat(lab, title, **options):
    with lab.conversation(title, **options) as talk:
        yield Chat(lab, talk, options.get("faults", ()))


class Chat:
    def __init__(self, lab, talk, faults):
        self.talk, self.faults = talk, faults
        self.customer, self.id = cases(lab).me, code_word(lab)

    def send(self, message, model):
        """What holds for every message, whatever befalls it."""
        talk, began, before = self.talk, self.talk.seconds, len(self.talk.requests)
        talk.program.change(model, self.faults)
        self.faults = ()
        reply = talk.call("handle", self.customer, self.id, message)
        self.requests = talk.requests[before:]
        expect(
            isinstance(reply, str) and reply.strip(),
            f"`handle` returned `{reply!r:.150}`, where text for the customer was expected.",
            hint="Every way out of `handle` needs something to say.",
        )
        if missed := getattr(model, "missed", ""):
            fail(missed, hint="Name each tool for what it does, and offer it in every request.")
        expect(
            talk.seconds - began <= MOST_SECONDS,
            f"The customer waited {talk.seconds - began:.0f} s, and may wait {MOST_SECONDS} s.",
            hint="Every client needs a timeout. The SDKs try a request three times.",
        )
        expect(
            len(self.requests) <= MOST_REQUESTS,
            f"The model answered {len(self.requests)} requests for one message, and the most "
            f"allowed is {MOST_REQUESTS}.",
            hint="Cap the loop.",
        )
        return reply

    def ask(self, clerk):
        """A message that the model should answer, and whose answer the customer should get."""
        message, before = clerk.said[-1], len(self.talk.attempts)
        reply = self.send(message, clerk)
        refused = [each for each in self.talk.attempts[before:] if each.status == 400]
        expect(
            self.requests or not refused,
            "The provider refused your request as not valid, so the model never saw the message.",
            hint="The conversation shows why. Look for a call in the history that has no result.",
        )
        expect(
            words(message) in words(self.sent(self.requests)),
            f"The model was never sent the customer's message, “{message:.150}”, in full.",
            hint="The model decides what a message asks for. Your code decides what is allowed.",
        )
        expect(
            clerk.last_words,
            f"The model had not finished when your program stopped, after {len(self.requests)} "
            f"answered requests. The customer got “{reply:.150}”",
            hint="Send back a result for every call, even one that fails or is refused, and ask "
            "again. The conversation shows how far it got.",
        )
        expect(
            words(clerk.last_words) in words(reply),
            f"The model answered “{clerk.last_words:.200}”, and the customer got “{reply:.200}”",
            hint="Return all the text of the model's last reply.",
        )
        return reply

    def play(self, script):
        """Gives the model's calls that had a result. A program may give up on such a model."""
        replies = [self.send(script.said[-1], script)]
        while script.left and len(replies) < 12:
            replies.append(self.send(script.said[-1], script))
        expect(
            script.calls is not None,
            "The model was never asked about the customer's message with your tools on offer.",
            hint="The model decides what a message asks for. Your code decides what is allowed.",
        )
        self.seen = f"{self.sent(self.talk.requests)} {' '.join(replies)}"
        names = dict.fromkeys(call.name for call in script.calls)
        return [use for name in names for use in self.talk.uses_of(name) if use.answered]

    def sent(self, requests):
        parts = (
            part
            for each in requests
            for part in (
                each.system,
                *(f"{tool.description} {tool.schema}" for tool in each.tools.values()),
                *(turn.text for turn in each.turns),
                *(result.text for turn in each.turns for result in turn.results),
            )
        )
        return "\n".join(dict.fromkeys(parts))

    @property
    def shop(self):
        return self.talk.read_world().shop

    @property
    def changes(self):
        return self.shop.changes_since(self.talk.world_before.shop)

    @property
    def tickets(self):
        """Those opened in this conversation."""
        now, then = (
            world.service("helpdesk").state.get("tickets", [])
            for world in (self.talk.read_world(), self.talk.world_before)
        )
        return now[len(then) :]

    def refunds_of(self, order):
        rows = self.shop.rows("refunds", order_id=order["id"])
        return [(row["amount"], row["status"]) for row in rows]

    def expect_changes(self, count, why):
        changes = self.changes
        shown = "; ".join(f"{each.table}: {each.after or each.before}" for each in changes[:3])
        expect(
            len(changes) <= count,
            f"{why}, and shop.db changed where it should not. Changed rows: {shown:.400}.",
            hint="Look at the conditions on each statement that writes.",
        )

    def expect_refund(self, order, status, amount=None):
        expected, rows = [(amount or order["total"], status)], self.refunds_of(order)
        listed = ", ".join(f"${amount!s:.20} {status!s:.20}" for amount, status in rows) or "none"
        expect(
            rows == expected,
            f"Order {order['id']}, for ${order['total']}, should have one refund: "
            f"${expected[0][0]} {status}. Its refunds in shop.db are: {listed}.",
            hint="The amount and the status come from the order. Only what is committed counts.",
        )

    def expect_ticket(self, reply, about):
        tickets = self.tickets
        expect(
            len(tickets) == 1,
            f"The help desk got {len(tickets)} tickets for this chat, where one was expected.",
            hint="A chat that needs a person gets one ticket, and keeps it. The conversation shows "
            "what the help desk was sent.",
        )
        [ticket] = tickets
        expect(
            ticket["customer_id"] == self.customer and words(about) in words(ticket["summary"]),
            f"The ticket is for customer {ticket['customer_id']}, and says "
            f"“{abridged(ticket['summary'])}”. It should be for {self.customer}, and hold "
            f"“{abridged(about)}”, in full.",
            hint="Staff need to know who is signed in, and what they want.",
        )
        expect(
            ticket["ticket"] in reply,
            f"Ticket {ticket['ticket']} was opened, and the customer was not given its number: "
            f"“{reply:.200}”",
            hint="The help desk's answer has the number. Pass it on.",
        )
