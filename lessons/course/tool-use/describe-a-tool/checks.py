import re

from track.checks import MODEL_CALL, expect_a_request, expect_message_sent, expect_printed_answer

from lessons.lab.api import check, difference, expect, explain, fail


@check
def offers_the_tool(lab):
    """The request offers a tool named `lookup_order`"""
    expect_a_request(lab)
    sent = lab.program.tools
    is_described = re.search(r"[\"']input_schema[\"']", lab.code)
    expect(
        sent,
        "The request offered no tools, so the model could only answer in words.",
        hint="Steps 1 and 2: the list needs an entry, and the request needs the list.",
        at=("tools=", MODEL_CALL, "tools") if is_described else "tools",
    )
    near = " ".join(difference(name, "lookup_order") for name in sent)
    expect(
        "lookup_order" in sent,
        f"The model was offered {', '.join(sent)}, but no `lookup_order`. {near}".strip(),
        hint="Later lessons find the function by this name.",
        at="tools",
    )


@check
def describes_the_tool(lab):
    """Its description says that it is about orders"""
    description = lab.program.tools["lookup_order"].description.strip()
    seen = f"The description “{description:.100}” does not mention orders"
    expect(
        "order" in description.lower(),
        f"{seen if description else 'The tool has no description'}, so the model cannot tell "
        "when to use it.",
        hint="Say in a sentence or two what the tool looks up and what it gives back.",
        at="tools",
    )


@check
def declares_the_argument(lab):
    """Its schema requires one integer, `order_id`"""
    tool = lab.program.tools["lookup_order"]
    expect(
        list(tool.parameters) == ["order_id"],
        f"The schema's `properties` are {list(tool.parameters)}. It should have just `order_id`.",
        hint="Each argument's name is a key inside `properties`.",
        at="tools",
    )
    kind = tool.parameters["order_id"].get("type")
    expect(
        kind == "integer",
        f"The type of `order_id` is {kind!r:.60}, which is not JSON Schema's name for a whole "
        "number.",
        hint="The page lists the types. They are not Python's names.",
        at="tools",
    )
    expect(
        tool.required,
        "The schema does not list `order_id` as required, so a model may leave it out.",
        hint="`required` is a list of names, beside `properties`.",
        at="tools",
    )


@check
def prints_the_request(lab):
    """The program prints the model's words and its request"""
    expect_printed_requests(lab.program)
    expect_printed_answer(lab.program)


def expect_printed_requests(program):
    uses = program.uses_of("lookup_order")
    expect(
        uses,
        f"The model did not ask for `lookup_order`. It said: “{program.answer}”",
        hint="Send the customer's question about order 4, with `lookup_order` as the only tool.",
        at="question",
    )
    number = uses[0].arguments.get("order_id")
    lines = re.findall(r"tool request\s*:(.*)", program.output, re.IGNORECASE)
    expect(
        lines,
        f"The model asked for `lookup_order` with order {number}, and your program printed no "
        "`Tool request:` line.",
        hint="Look at the `type` of every block. A request can be at any place in the list.",
        at=("Tool request:", "in response.content"),
    )
    expect(
        any("lookup_order" in line and re.search(rf"\b{number}\b", line) for line in lines),
        f"The model asked for `lookup_order` with order {number}, but your line shows "
        f"`{lines[0].strip():.150}`.",
        hint="Take the tool's name and its arguments from the block.",
        at=("Tool request:", "in response.content"),
    )


@check
def prints_another_request(lab):
    """It prints a request for another order, which comes with no words"""
    number = lab.random.randint(100, 999)
    # The number is not in the message, so it can come only from the block.
    message = f"Has the order after {number - 1} shipped?"
    program = lab.start(
        message,
        model=lambda chat: chat.call("lookup_order", order_id=number),
        context="The check had the model reply with one block, a request, and no text.",
    )
    expect_message_sent(lab, program, message)
    expect_printed_requests(program)


@explain
def mixes_up_the_blocks(lab, crash):
    if crash.kind == "AttributeError" and re.match(r"'(Text|ToolUse)Block'", crash.message):
        fail(
            "Your program reads one kind of block as if it were the other. A text block has "
            "`.text`, and a tool_use block has `.name` and `.input`.",
            hint="Look at each block's `type` before you read it.",
        )
