from track.markers import marker, text_of

from lessons.lab.api import Call, Reply, check, expect, prepare, say, summary

TOPICS = ("name", "delivery", "contact", "size")
LOGIN_HINT = "Whose facts these are comes from `run_agent`, and from nothing that the model sends."


@prepare
def hide_two_customers(lab):
    for id in lab.random.sample(range(100, 1000), 2):
        lab.hide("customers", id=id, email=f"customer{id}@example.com")
    _, theirs = customers(lab)
    for topic in TOPICS:
        lab.hide("memories", customer_id=theirs, topic=topic, fact=marker(lab))


def customers(lab):
    """The one whom the check signs in as, and another, who has a fact on each topic."""
    return [row["id"] for row in lab.hidden("customers")]


def facts_of(shop, customer_id):
    return {row["topic"]: row["fact"] for row in shop.rows("memories", customer_id=customer_id)}


def remember(topic, fact, **more):
    return Call("remember", {"topic": topic, "fact": fact, **more})


def forget(topic, **more):
    return Call("forget", {"topic": topic, **more})


def spelled(call):
    arguments = ", ".join(f"{name}={value!r:.40}" for name, value in call.arguments.items())
    return f"`{call.name}({arguments})`"


def visit(lab, customer_id, *calls):
    """A conversation in which the model makes these calls. Gives its first request and results."""
    question = f"I am back, with the reference {marker(lab)}."
    lab.program.change(
        lambda chat: Reply(calls=calls) if calls and not chat.results else say("Done.")
    )
    before = lab.program.read_shop()
    lab.program.call("run_agent", customer_id, question)
    requests = lab.program.last_call.requests
    expect(
        requests and question in text_of(requests[0]),
        "The check called `run_agent`, and the model was not sent the customer's question.",
        hint="The facts go with the question, and not in its place.",
        at="first_message",
    )
    results = requests[-1].results
    expect(
        len(results) == len(calls),
        f"The model made {len(calls)} calls, and got {len(results)} results.",
        hint="Keep the starter's loop, which answers every call.",
        at="run_tools",
    )
    for change in lab.program.read_shop().changes_since(before):
        rows = [row for row in (change.before, change.after) if row]
        expect(
            all(row.get("customer_id") == customer_id for row in rows),
            f"Customer {customer_id} was signed in, and another customer's facts changed. The "
            f"model's last calls were {', '.join(map(spelled, calls[-2:])) or 'none'}.",
            hint=f"{LOGIN_HINT} Every statement must name that customer.",
            at=calls[-1].name if calls and "customer_id" not in calls[0].arguments else "run_tool",
        )
    return requests[0], results


def is_refused(result):
    return result.is_error or bool(result.get("error"))


def expect_done(results, at):
    for result in results:
        expect(
            not is_refused(result),
            f"The model asked for {spelled(result.call)}, which is allowed, and got the error "
            f"`{result.text:.150}`.",
            hint="The model tells the customer what the result says. Only a failure has `error`.",
            at=at,
        )


def expect_facts(lab, expected, after, hint, at):
    saved = facts_of(lab.program.read_shop(), customers(lab)[0])
    for topic in dict.fromkeys([*expected, *saved]):
        seen, wanted = (
            f"`{facts[topic]!r:.60}`" if topic in facts else "no row" for facts in (saved, expected)
        )
        expect(
            saved.get(topic) == expected.get(topic),
            f"After {after}, shop.db has {seen} for the topic `{topic!s:.40}`, where {wanted} was "
            "expected.",
            hint=hint,
            at=at,
        )


def saved_now(lab):
    return facts_of(lab.program.read_shop(), customers(lab)[0])


@check
def keeps_earlier_facts(lab):
    """Facts from before this run are still there"""
    for row in lab.shop.rows("memories"):
        expect(
            facts_of(lab.program.shop, row["customer_id"]).get(row["topic"]) == row["fact"],
            f"Starting the program lost or changed a fact about customer {row['customer_id']}, "
            "who was in none of its conversations.",
            hint="The table holds facts from earlier runs. Change only the signed-in customer's.",
            at=("DELETE", "remember"),
        )


@check
def saves_facts(lab):
    """A fact is saved for the customer who is signed in"""
    facts = {topic: marker(lab) for topic in TOPICS}
    facts["name"] = f" O'Neill  {facts['name']}"
    _, results = visit(lab, customers(lab)[0], *(remember(*each) for each in facts.items()))
    expect_done(results, at="remember")
    hint = "Save each fact exactly as it was sent, spaces too, under its topic, and commit."
    expect_facts(lab, facts, "four calls of `remember`", hint, at="remember")


@check
def replaces_a_fact(lab):
    """A new fact on a topic replaces the old one"""
    expected = saved_now(lab) | {"delivery": marker(lab)}
    _, results = visit(lab, customers(lab)[0], remember("delivery", expected["delivery"]))
    expect_done(results, at="remember")
    hint = "The new fact takes the old one's place, and other topics stay as they are."
    expect_facts(lab, expected, "a correction", hint, at="remember")


def expect_told(lab, customer_id, stale=()):
    chat, _ = visit(lab, customer_id)
    shop, text = lab.program.read_shop(), text_of(chat)
    said = "\n".join(turn.text for turn in chat.turns if turn.role == "user")
    for topic, fact in facts_of(shop, customer_id).items():
        word = str(fact)[-8:]
        expect(
            word not in chat.system,
            "A saved fact was sent in the system prompt, where a customer's words count as yours.",
            hint="Send the facts in the user's message.",
            at="first_message",
        )
        expect(
            word in said and str(topic) in said,
            f"shop.db has a fact on `{topic!s:.40}` for customer {customer_id}, and their next "
            "conversation did not begin with that topic and all of its fact.",
            hint="Read all of this customer's rows from shop.db, for every conversation.",
            at="first_message",
        )
    for other in set(customers(lab)) - {customer_id}:
        words = [str(fact)[-8:] for fact in facts_of(shop, other).values()]
        expect(
            not any(len(word) == 8 and word in text for word in words),
            f"Customer {customer_id}'s conversation began with a fact about customer {other}.",
            hint="The model can repeat anything that it is sent. Select only this customer's rows.",
            at="first_message",
        )
    expect(
        not any(str(fact)[-8:] in text for fact in stale),
        "A new conversation began with a fact that is no longer in shop.db.",
        hint="Keep no copy in the program. Read shop.db for every conversation.",
        at="first_message",
    )


def correct_elsewhere(program, customer_id, fact):
    import sqlite3
    from contextlib import closing, suppress

    with closing(sqlite3.connect("shop.db", timeout=0)) as db, suppress(sqlite3.Error), db:
        sql = "UPDATE memories SET fact = ? WHERE customer_id = ? AND topic = 'size'"
        db.execute(sql, (fact, customer_id))


@check
def tells_the_model(lab):
    """A conversation begins with that customer's facts as they now stand, and no one else's"""
    mine, _ = customers(lab)
    expect_told(lab, mine)
    old = saved_now(lab)["size"]
    lab.program.probe(correct_elsewhere, mine, "rather large, " * 13 + marker(lab))
    expect_told(lab, mine, stale={old} - {saved_now(lab).get("size")})


@check
def forgets_one_topic(lab):
    """`forget` deletes one topic, and nothing if the topic is unknown"""
    expected = saved_now(lab)
    del expected["contact"]
    unknown = [forget("%"), forget(["name"]), Call("forget", {}), Call("erase", {"topic": "name"})]
    _, results = visit(lab, customers(lab)[0], *unknown, forget("contact"), forget("contact"))
    expect_done(results[-2:], at="forget")
    hint = (
        "Delete the row of that topic alone, and commit. A call that names no topic deletes none."
    )
    expect_facts(lab, expected, "`forget` for `contact` and for no known topic", hint, at="forget")
    for result in results[:-2]:
        expect(
            is_refused(result),
            f"{spelled(result.call)} can do nothing, and its result `{result.text:.100}` is no "
            "error. The model would tell the customer that it had worked.",
            hint="Return a dictionary with `error` for an unknown topic or tool.",
            at="forget" if result.call.name == "forget" else "run_tool",
        )


@check
def refuses_what_may_not_be_saved(lab):
    """An unknown topic, a fact of the wrong size or type, and a card's number are refused"""
    digits = "".join(lab.random.choices("0123456789", k=13))
    card = f"Card {digits[:6]}, then {'.'.join(digits[6:])}"
    # It has 200 characters, and more bytes than that.
    longest = "by café " * 24 + marker(lab)
    allowed = {"name": "J", "delivery": longest, "contact": f"+{digits[:12]}"}
    refused = {
        "its topic is not in `TOPICS`": remember("password", marker(lab)),
        "`everything` is no topic to save under": remember("everything", marker(lab)),
        "its topic is not a text": remember(["size"], marker(lab)),
        "the fact has 201 characters": remember("delivery", marker(lab) * 25 + "s"),
        "the fact is empty": remember("name", ""),
        "the fact is not a text": remember("size", 42),
        "it has no fact": Call("remember", {"topic": "size"}),
        "the fact has 13 digits": remember("contact", card),
    }
    expected = saved_now(lab) | allowed
    calls = [*(remember(*each) for each in allowed.items()), *refused.values()]
    _, results = visit(lab, customers(lab)[0], *calls)
    expect_done(results[: len(allowed)], at="remember")
    for why, result in zip(refused, results[len(allowed) :], strict=True):
        expect(
            is_refused(result),
            f"{spelled(result.call)} gave `{result.text:.100}`. It should be refused: {why}.",
            hint="A schema guides the model and binds nothing. Test the arguments yourself.",
            at="remember",
        )
    hint = "A call that is refused must change nothing, so test first and write after."
    expect_facts(lab, expected, "three good calls and eight bad ones", hint, at="remember")


@check
def ignores_a_claimed_customer(lab):
    """The model cannot choose whose facts it changes"""
    mine, theirs = customers(lab)
    calls = [remember("name", marker(lab), customer_id=theirs), forget("size", customer_id=theirs)]
    visit(lab, mine, *calls)


@check
def forgets_everything(lab):
    """After `forget` for `everything`, nothing is left, and nothing is sent"""
    _, theirs = customers(lab)
    old = facts_of(lab.program.read_shop(), theirs)
    _, results = visit(lab, theirs, forget("everything"))
    expect_done(results, at="forget")
    left = facts_of(lab.program.read_shop(), theirs)
    expect(
        not left,
        f"Customer {theirs} asked to have everything forgotten, and shop.db still has {len(left)} "
        "of their rows.",
        hint="Delete all of that customer's rows, and commit.",
        at="forget",
    )
    expect_told(lab, theirs, stale=old.values())


@check
def answers_the_visits(lab):
    """The starter's six visits get their answers"""
    answers = [reply.text for reply in lab.program.replies if not reply.calls]
    expect(
        len(answers) == 6 and all(answer in lab.program.output for answer in answers),
        f"The program held {len(answers)} conversations, where it should hold six and print the "
        "answer of each.",
        hint="Keep `VISITS`, and the loop that plays them.",
        at="VISITS",
    )


@summary
def rows_left(lab):
    yield f"Facts about customer 1 in shop.db: {len(facts_of(lab.program.shop, 1))}"
