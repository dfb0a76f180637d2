"""What the checks of the trip assistant's lessons share."""

from dataclasses import replace

from lessons.lab.api import expect, fail

HOTELS = ("Hotel Alba", "Hotel Brisa", "Hotel Cedro", "Hotel Duna", "Hotel Faro", "Hotel Luna")
# The line that runs the agent, in any of the ways to do so.
AGENT_RUN = (".run_sync(", ".run_stream", ".run(")


def expect_a_request(lab):
    expect(
        lab.program.model_calls,
        "Your program sent no request to the model. Printing the expected lines is not enough: "
        "the check watches what the program does.",
        hint="Making an agent sends nothing. Does your program reach a line that runs it?",
    )


def expect_names(lab, *names):
    for name in names:
        expect(lab.program.defines(name), f"Keep the name `{name}` at the program's top level.")


def expect_tool(lab, name, *parameters, hint):
    """The tool was offered, with a description, and the model must supply just these arguments."""
    tool = lab.program.tools.get(name)
    expect(
        tool,
        f"The model was not offered a tool named `{name}`. "
        f"Tools sent: {', '.join(lab.program.tools) or 'none'}.",
        hint=hint,
        at=name,
    )
    expect(
        tool.description.strip(),
        f"`{name}` was sent with no description, so a model has only its name to go by.",
        hint="Pydantic AI takes the description from the function's docstring.",
        at=name,
    )
    expect(
        set(tool.required) <= set(parameters) <= set(tool.parameters),
        f"`{name}` asks the model for {listed(tool.parameters)}, where {listed(parameters)} "
        "was expected.",
        hint="Every parameter but the context becomes an argument that the model must supply.",
        at=name,
    )


def listed(names):
    return " and ".join(f"`{name}`" for name in names) or "nothing"


def expect_answer_printed(program, answer=None):
    answer = program.answer if answer is None else answer
    lines = [line for line in program.output.splitlines() if "AgentRunResult(" not in line]
    if answer and any(answer in line for line in lines):
        return
    expect(
        "AgentRunResult(" not in program.output,
        "Your program printed the whole `AgentRunResult`, where the model's answer was expected.",
        hint="A run returns an object. The answer is one of its attributes.",
        at=("Answer:", *AGENT_RUN),
    )
    fail(
        f"The model answered “{answer:.200}”, and your program did not print that.",
        hint="Print what the run returns. The answer is not the same in every run.",
        at=("Answer:", *AGENT_RUN),
    )


def expect_answer_returned(lab, returned):
    """`respond` gave back the model's last words in the latest direct call."""
    answer = lab.program.last_call.answer
    expect(
        answer and isinstance(returned, str) and answer in returned,
        f"`respond` returned `{returned!r:.150}`, where the text of the model's answer was "
        "expected.",
        hint="Return the output of the agent's last run.",
        at="respond",
    )


def start_with(lab, message, **options):
    """Start the program with another message, and make sure that the model is sent it."""
    context = f"The check started your program with the message “{message}”"
    program = lab.start(message, context=context, **options)
    expect(
        any(message in turn.text for chat in program.requests for turn in chat.turns),
        f"{context} That message never reached the model.",
        hint="The message arrives as `sys.argv[1]`. Send that, and not a fixed text.",
        at=(*AGENT_RUN, "question") if "argv[1]" in lab.code else "question",
    )
    return program


def unguessable(lab, model):
    """The same model, with words at the end of each answer that no program can know ahead."""
    mark = f" (Tip {lab.random.randint(1000, 9999)}.)"

    def reply(chat):
        said = model(chat)
        return replace(said, text=said.text + mark) if said.text else said

    return reply


def ask_as(lab, question, bookings):
    """Call `respond` for a traveller that the program has never seen."""
    return lab.program.probe(_respond_to_traveller, question, bookings)


def _respond_to_traveller(program, question, bookings):
    return program.respond(question, program.Traveller(bookings=bookings))


def traffic(lab):
    yield f"Model calls: {lab.program.model_calls}"
    yield f"Tools sent: {', '.join(sorted(lab.program.tools)) or 'none'}"
