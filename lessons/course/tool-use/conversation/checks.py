import re
from itertools import pairwise

from track.checks import (
    code_word,
    expect_a_request,
    expect_message_sent,
    expect_printed_answer,
    one_line,
)

from lessons.lab.api import check, expect, say, summary

ONCE_HINT = "Each message goes into the history once, in the order in which it was said."


def said(chat, role):
    return [one_line(turn.text) for turn in chat.turns if turn.role == role]


@check
def sends_three_requests(lab):
    """Each of the customer's three messages gets a request"""
    expect_a_request(lab)
    expect(
        len(lab.program.requests) == 3,
        f"The model answered {len(lab.program.requests)} of your requests, where 3 were expected.",
        hint="Keep the starter's last lines, which send the three messages in turn.",
        at="question",
    )


@check
def sends_the_system_prompt(lab):
    """Every request has the system prompt"""
    for number, chat in enumerate(lab.program.requests, 1):
        expect(
            chat.system,
            f"Request {number} has no system prompt, so the model does not know the shop's rules.",
            hint="The model keeps nothing. The prompt goes beside `messages`, in every request.",
            at="send",
        )
        expect(
            re.search(r"\d+[ -]days?", chat.system),
            f"The system prompt of request {number} does not give the number of days for a return.",
            hint="Keep the rule from the starter's `SYSTEM`, with its number in digits.",
            at="SYSTEM",
        )


@check
def keeps_the_customers_messages(lab):
    """Every request repeats the customer's earlier messages"""
    for number, chat in enumerate(lab.program.requests, 1):
        lines = "\n".join(turn.text for turn in chat.turns if turn.role == "user").split("\n")
        expect(
            len(lines) == len(set(lines)),
            f"Request {number} holds one of the customer's messages twice.",
            hint=ONCE_HINT,
            at="send",
        )
    expect_earlier_messages(lab.program)


def expect_earlier_messages(program):
    for number, (earlier, chat) in enumerate(pairwise(program.requests), 2):
        for text in said(earlier, "user"):
            expect(
                text in " ".join(said(chat, "user")),
                f"Request {number} lacks the customer's earlier message “{text:.100}”.",
                hint="Send the whole history, from a list that lasts between calls of `send`.",
                at="send",
            )


@check
def keeps_the_models_answers(lab):
    """It repeats the model's earlier answers too, in order"""
    for number, chat in enumerate(lab.program.requests[1:], 2):
        expect(
            said(chat, "assistant"),
            f"Request {number} has no message with the role `assistant`, so the model cannot see "
            "what it has already said.",
            hint="Add each answer to the history, under the model's own role.",
            at="send",
        )
        roles = [turn.role for turn in chat.turns]
        expected = ["user", "assistant"] * (number - 1) + ["user"]
        expect(
            roles == expected,
            f"The turns of request {number} are {', '.join(roles):.200}. They should be "
            f"{', '.join(expected)}.",
            hint=ONCE_HINT,
            at="send",
        )


@check
def carries_another_conversation(lab):
    """The history holds what was really said, in a conversation you have not seen"""
    message = f"My reference is {code_word(lab)}."
    answers = [f"Noted as {code_word(lab)}." for _ in range(3)]
    program = lab.start(message, model=lambda chat: say(answers[len(said(chat, "assistant")) % 3]))
    expect_message_sent(lab, program, message)
    expect_earlier_messages(program)
    repeated = said(program.requests[-1], "assistant")
    expect(
        repeated == answers[:2],
        f"The model's answers were {answers[:2]}, but your history has {repeated!r:.200}.",
        hint="An assistant message holds the reply's text, or its list of blocks, unchanged.",
        at="send",
    )
    for answer in answers[:2]:
        expect(answer in program.output, f"Your program did not print the answer “{answer}”.")
    expect_printed_answer(program)


@summary
def size_of_each_request(lab):
    for number, chat in enumerate(lab.program.requests[:5], 1):
        yield f"Request {number}: turns {len(chat.turns)}, input tokens {chat.tokens}"
