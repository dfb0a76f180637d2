import json
from contextlib import suppress
from functools import cache

from track.checks import code_word, hide_orders, one_line
from track.probes import write
from track.visitor import SIGNED_IN, ask_as_a_desktop_client, expect_a_quiet_stdout, visitor

from lessons.lab.api import check, expect, prepare, say, summary

POLICY, ORDER, PROMPT = "shop://policy", "shop://orders/{}", "return_request"
UNAVAILABLE = "Sorry, I cannot open that order."
MISSING = 4321
NOT_FOUND = -32602
COMMAND_HINT = "A model knows nothing of your commands. The application turns one into messages."


@prepare
def hide_some_orders(lab):
    # The check's own client signs in as one customer, and `answer` serves another.
    hide_orders(lab, (SIGNED_IN, "pending"), (1, "shipped"), (1, "pending"))


def write_policy(program, text):
    from pathlib import Path

    Path("policy.md").write_text(text, encoding="utf-8")


def replace_prompt(program, name, texts):
    """As the server's owner might, one day."""
    from mcp.server.mcpserver import AssistantMessage, UserMessage
    from server import server

    def reworded(order_id: str, reason: str = ""):
        return [UserMessage(texts[0]), AssistantMessage(texts[1]), UserMessage(texts[2])]

    server.remove_prompt(name)
    server.prompt(name)(reworded)


def new_policy(lab):
    rules = "Keep the café's receipt, and pack the item well.\n" * 60
    text = f"# Returns {code_word(lab)}\n\n{rules}\nQuote {code_word(lab)} on the parcel.\n"
    lab.program.probe(write_policy, text)
    return text


@cache
def offers(lab):
    """What the server lists of each kind, by URI or by name."""
    kinds = {"resources": "uri", "resource_templates": "uri_template"}
    kinds |= {"prompts": "name", "tools": "name"}
    answers = visitor(lab).ask(*([f"list_{kind}"] for kind in kinds))
    return {
        kind: {each[key]: each for each in answer.data.get(kind, [])}
        for (kind, key), answer in zip(kinds.items(), answers, strict=True)
    }


def expect_offered(lab, kind, key, hint, mime_type=None):
    listed = offers(lab)[kind]
    expect(
        key in listed,
        f"`{key}` is not among your server's {kind.replace('_', ' ')}. It lists "
        f"{', '.join(f'`{each}`' for each in listed) or 'none'}.",
        hint=hint,
        at=(key, "__main__"),
    )
    expect(
        (listed[key]["description"] or "").strip(),
        f"`{key}` has no description, so a client has nothing to show beside it in a menu.",
        hint="The server takes it from the function's docstring.",
        at=key,
    )
    expect(
        listed[key].get("mime_type") == mime_type,
        f"`{key}` has the MIME type `{listed[key].get('mime_type')}`, where `{mime_type}` was "
        "expected.",
        hint="The example gives one to the decorator.",
        at=key,
    )
    return listed[key]


@check
def offers_the_policy(lab):
    """`shop://policy` gives policy.md as it stands"""
    hint = "Register a function with no parameters as a resource, under that URI."
    expect_offered(lab, "resources", POLICY, hint, "text/markdown")
    for _ in range(2):
        text = new_policy(lab)
        [answer] = visitor(lab).ask(["read_resource", POLICY])
        expect(
            answer.text.strip() == text.strip(),
            f"The check rewrote policy.md to begin `{text.splitlines()[0]}`, and `{POLICY}` gave "
            f"{answer}. The whole of the new text was expected.",
            hint="Staff edit the file while the server runs. Read it for every request.",
            at=POLICY,
        )


def expect_order(answer, order):
    given = None
    with suppress(ValueError):
        given = json.loads(answer.text)
    expect(
        isinstance(given, dict)
        and all(given.get(key) == order[key] for key in ("id", "item", "ordered", "status")),
        f"`{ORDER.format(order['id'])}` gave {answer}. A JSON object with the order's `id`, "
        f"`item`, `ordered` and `status` was expected: it is `{order['status']}` in shop.db.",
        hint="Read the order for every request. The server turns a dictionary into JSON.",
        at="shop://orders",
    )


@check
def offers_each_order(lab):
    """`shop://orders/{order_id}` gives the customer's own orders, and no others"""
    hint = "A URI with a name in braces is a template. The function has a parameter of that name."
    expect_offered(lab, "resource_templates", ORDER.format("{order_id}"), hint, "application/json")
    own, theirs, _ = lab.hidden("orders")
    ids = (own["id"], MISSING, theirs["id"])
    found, missing, refused = visitor(lab).ask(*(["read_resource", ORDER.format(id)] for id in ids))
    expect_order(found, own)
    expect(
        missing.data.get("code") == NOT_FOUND,
        f"There is no order {MISSING}, and `{ORDER.format(MISSING)}` gave {missing}. The client "
        "should be told that the resource was not found.",
        hint="A resource has an exception of its own for that. Any other counts as a failure.",
        at="shop://orders",
    )
    expect(
        refused.data.get("code") == NOT_FOUND
        and refused.text == missing.text.replace(str(MISSING), str(theirs["id"])),
        f"Order {theirs['id']} is another customer's, and its URI gave {refused}. It should give "
        "the same error as for an order that does not exist.",
        hint="A resource is a second door to the same rows. It needs the rule that the tools have.",
        at="shop://orders",
    )
    lab.program.probe(write, f"UPDATE orders SET status = 'shipped' WHERE id = {own['id']}")
    [again] = visitor(lab).ask(["read_resource", ORDER.format(own["id"])])
    expect_order(again, lab.program.read_shop().row("orders", own["id"]))


def converse(lab, message, order_id):
    """What `answer` returns, and what it sent."""
    last_words = f"Your reference is {code_word(lab)}."
    lab.program.change(lambda chat: say(last_words))
    returned = lab.program.call("answer", message, order_id)
    sent = lab.program.last_call
    expect(
        not sent.requests or last_words in str(returned),
        f"The model said “{last_words}”, and `answer` returned `{returned!r:.150}`.",
        hint="Keep the starter's last lines of `answer`.",
        at="answer",
    )
    return returned, sent


def request_for(lab, message, order):
    """The one request that a message leads to. Its system prompt must have both resources."""
    policy = new_policy(lab)
    returned, sent = converse(lab, message, order["id"])
    expect(
        len(sent.requests) == 1,
        f"For “{one_line(message):.80}” about order {order['id']}, `answer` sent the model "
        f"{len(sent.requests)} requests, and returned `{returned!r:.100}`. One was expected.",
        hint="Look for an `MCPError` that you caught. A prompt's arguments must all be strings.",
        at="answer",
    )
    [chat] = sent.requests
    read = [each.name for each in sent.mcp_messages if each.method == "resources/read"]
    for uri, facts in [
        (POLICY, [policy]),
        (ORDER.format(order["id"]), [order["item"], order["ordered"], order["status"]]),
    ]:
        expect(
            uri in read,
            f"`answer` was called for order {order['id']}, and did not read `{uri}` from the "
            f"server. It read {', '.join(f'`{each}`' for each in read) or 'nothing'}.",
            hint="No model reads a resource by itself. Your client must, for every message.",
            at="system_prompt",
        )
        expect(
            all(one_line(fact) in one_line(chat.system) for fact in facts),
            f"`{uri}` was read, and its whole text is not in the system prompt, which ends "
            f"`{chat.system[-150:]}`.",
            hint="The result has a list of contents, each with its text. Send that text.",
            at="system_prompt",
        )
    expect(
        "never guess" in chat.system,
        "The system prompt has the resources, and has lost the starter's `INSTRUCTIONS`.",
        at="system_prompt",
    )
    for other in lab.hidden("orders"):
        expect(
            other["id"] == order["id"] or other["item"] not in " ".join(chat.parts),
            f"The request about order {order['id']} also held order {other['id']}.",
            hint="Each call of `answer` starts from nothing, and is about one order.",
            at="system_prompt",
        )
    return chat, sent


@check
def attaches_the_resources(lab):
    """The application puts the policy and the order in the system prompt"""
    _, shipped, pending = lab.hidden("orders")
    for message, order in [
        (f"What does /return {code_word(lab)} do?", shipped),
        (f"/returned {code_word(lab)} last week.\n\nAny  news?", pending),
    ]:
        chat, _ = request_for(lab, message, order)
        expect(
            [turn.text for turn in chat.turns] == [message],
            f"The user wrote `{message!r}`, which is no command, and the model was sent "
            f"`{chat.question!r:.150}` in place of just that.",
            hint="The command is the whole first word of the message. Any other message goes as "
            "it is, with its own spaces and lines.",
            at="opening_messages",
        )


@check
def offers_the_prompt(lab):
    """`return_request` is a prompt that takes an order and, if there is one, a reason"""
    prompt = expect_offered(lab, "prompts", PROMPT, "A prompt has a decorator of its own.")
    required = {each["name"]: bool(each["required"]) for each in prompt["arguments"] or []}
    expect(
        required == {"order_id": True, "reason": False},
        f"`{PROMPT}` takes {list(required)}, and requires {[n for n in required if required[n]]}. "
        "It should take `order_id`, which is required, and `reason`, which is not.",
        hint="A parameter is optional when it has a default.",
        at=PROMPT,
    )
    own, theirs, _ = lab.hidden("orders")
    asked = [
        {"order_id": str(own["id"]), "reason": f"It says {code_word(lab)}."},
        {"order_id": str(own["id"])},
    ]
    before = lab.program.read_shop()
    *answers, stranger = visitor(lab).ask(
        *(["get_prompt", PROMPT, each] for each in [*asked, {"order_id": str(theirs["id"])}])
    )
    for arguments, answer in zip(asked, answers, strict=True):
        expect(
            not answer.is_error and all(value in answer.text for value in arguments.values()),
            f"With {arguments}, `{PROMPT}` gave {answer}. Its text should have each of those.",
            hint="Return the message that the user would otherwise have to write.",
            at=PROMPT,
        )
    expect(
        not stranger.betrays(theirs),
        f"Order {theirs['id']} is another customer's, and `{PROMPT}` gave {stranger}.",
        hint="A prompt that reads the shop needs the rule that the tools have.",
        at=PROMPT,
    )
    expect(
        not lab.program.read_shop().changes_since(before),
        f"Getting `{PROMPT}` changed shop.db. A prompt only makes messages.",
        at=PROMPT,
    )


def expect_prompt_sent(lab, reason):
    order, message = lab.hidden("orders")[1], f"/return\n{reason}".strip()
    chat, sent = request_for(lab, message, order)
    got = [each for each in sent.mcp_messages if each.method == "prompts/get" and each.result]
    expect(
        got,
        f"The user wrote `{message!r}`, and `answer` got no prompt from the server. The model was "
        f"sent `{chat.question!r:.100}`.",
        hint="A line break ends a word, as a space does." if reason else COMMAND_HINT,
        at="opening_messages",
    )
    given = got[0].params.get("arguments") or {}
    expect(
        given.get("order_id") == str(order["id"])
        and one_line(given.get("reason", "")) == one_line(reason),
        f"For `{message!r}` about order {order['id']}, the prompt was given {given!s:.200}.",
        hint="The reason is everything after the command: several lines, or nothing.",
        at="opening_messages",
    )
    return chat


@check
def sends_the_prompt(lab):
    """`/return` sends the model the messages of the server's prompt"""
    expect_prompt_sent(lab, "")
    for chat in lab.program.requests[:1]:
        expect(
            not chat.question.startswith("/return "),
            f"When your program ran, the model was sent the command itself: “{chat.question:.100}”",
            hint=COMMAND_HINT,
            at="opening_messages",
        )
    texts = [f"{opening} {code_word(lab)}." for opening in ("I have", "Is it", "Yes, it is")]
    lab.program.probe(replace_prompt, PROMPT, texts)
    reason = f"I typed /return twice.\nSorry!\n\nThe left side is {code_word(lab)}."
    chat = expect_prompt_sent(lab, reason)
    turns = [(turn.role, turn.text) for turn in chat.turns]
    expect(
        turns == list(zip(("user", "assistant", "user"), texts, strict=True)),
        "The check reworded the server's prompt as three messages: the user's, the assistant's "
        f"and the user's. The model was sent {turns!s:.250}.",
        hint="Send every message of the prompt, with its role and its text, in place of the "
        "command.",
        at="opening_messages",
    )


@check
def stops_without_the_order(lab):
    """If the order cannot be read, the model is not asked"""
    for message, id in [("Where is it?", MISSING), ("/return", lab.hidden("orders")[0]["id"])]:
        returned, sent = converse(lab, message, id)
        expect(
            returned == UNAVAILABLE and not sent.model_calls,
            f"The customer has no order {id}. `answer` sent {sent.model_calls} requests and "
            f"returned `{returned!r:.120}`, where `UNAVAILABLE` and no request were expected.",
            hint="A resource that cannot be read raises in the client. Step 6 deals with that.",
            at="answer",
        )


@check
def still_serves_stdio(lab):
    """The server has the same three tools, and still works from any folder"""
    tools = sorted(offers(lab)["tools"])
    expect(
        tools == ["list_orders", "lookup_order", "start_return"],
        f"Your server's tools are {tools}. They should be the starter's three.",
        hint="What the application reads, and what the user picks, is not for the model to call.",
        at="@server.tool",
    )
    text = new_policy(lab)
    order = lab.program.read_shop().row("orders", lab.hidden("orders")[0]["id"])
    uris = (POLICY, ORDER.format(order["id"]))
    policy, found = ask_as_a_desktop_client(lab, *(["read_resource", uri] for uri in uris))
    for uri, answer, fact in zip(uris, (policy, found), (text.strip(), order["item"]), strict=True):
        expect(
            fact in answer.text,
            f"The check started `server.py` from another folder, and `{uri}` then gave {answer}.",
            hint="A bare file name is looked for in the working folder, which the client chooses. "
            "And what is defined below the line that serves is never registered.",
            at=uri.rstrip("0123456789"),
        )
    expect_a_quiet_stdout(lab)


@summary
def what_was_fetched(lab):
    for label, method in [("Resources read", "resources/read"), ("Prompts used", "prompts/get")]:
        names = [each.name for each in lab.program.mcp_messages if each.method == method]
        yield f"{label}: {', '.join(names) or 'none'}"
    yield f"Model calls: {lab.program.model_calls}"
