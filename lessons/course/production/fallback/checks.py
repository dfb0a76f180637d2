import json
from functools import cache
from types import SimpleNamespace

from track.order_cases import (
    asking,
    call,
    code_word,
    expect_function,
    hide_order,
    script,
    sleep,
    slow_down_the_lookup,
)

from lessons.lab.api import Fault, Refusal, check, expect, fail, prepare, say, summary

REST, TIMEOUT = 60, 10
SORRY = "Sorry, I could not finish that. Please try again in a few minutes."
ASK = ("ask_model", "run_agent")
TRANSLATE = ("to_openai", *ASK)
REST_HINT = (
    f"The rest lasts {REST} s from Anthropic's failure, for every conversation, however the backup "
    "fares."
)


def down(kind, provider="anthropic", after=0):
    return Fault(kind=kind, provider=provider, after=after, times=None)


@prepare
def break_the_primary(lab):
    hide_order(lab)
    hide_order(lab)
    lab.set_first_start(faults=[down("broken_stream", after=1)])


def clear_the_screen(program, seconds):
    """Returns what the customer could see, and then lets time pass."""
    import time

    import screen

    shown = [*screen.finished, "".join(screen.arriving)]
    screen.finished.clear()
    screen.arriving.clear()
    time.sleep(seconds)
    return [text for text in shown if text]


@cache
def first_screen(lab):
    return lab.program.probe(clear_the_screen, REST + 1)


def ask(lab, model, *faults, then_wait=REST + 1):
    """One call of `run_agent`. By default, any rest that it begins is over before the next."""
    program = lab.program
    first_screen(lab)
    program.change(model, faults)
    before, question = program.read_shop(), f"My parcel {code_word(lab)} came late."
    returned = program.call("run_agent", question)
    attempts = [each for each in program.last_call.attempts if each.chat]
    return SimpleNamespace(
        question=question,
        returned=returned,
        attempts=attempts,
        providers=[each.chat.provider for each in attempts],
        refused=[each for each in program.last_call.attempts if not each.chat],
        vouchers=len(program.read_shop().changes_since(before)),
        screen=program.probe(clear_the_screen, then_wait),
    )


def expect_valid(attempts):
    expect(
        all(each.chat for each in attempts),
        "A provider refused one of your requests as not valid, with a 400.",
        hint="Each provider takes only its own form, so compare yours with the page's table. If "
        "the request is in the trace, the reason is there too.",
        at=TRANSLATE,
    )


def facts_in(turns):
    """All that a history says, in order and in words that are the same for both providers."""
    for turn in turns:
        if turn.text.strip():
            yield f"the {turn.role}'s words “{turn.text.strip()}”"
        for each in turn.calls:
            yield f"the call `{each.name}` with `{each.arguments!r}` and the id `{each.id}`"
        for each in turn.results:
            yield f"the result `{each.text}` for the id `{each.call.id}`"


def expect_same_history(attempts):
    """The backup's first request holds what the request that failed did."""
    providers = [each.chat.provider for each in attempts]
    number = providers.index("openai")
    failed, sent = attempts[max(number - 1, 0)].chat, attempts[number].chat
    had, has = list(facts_in(failed.turns)), list(facts_in(sent.turns))
    for fact in had:
        expect(
            fact in has,
            f"The request that failed held {fact:.200}. The backup was not sent that.",
            hint="The backup knows only what you send it, and repeats work that it cannot see. "
            "Translate every block of every message, and carry on from the same history.",
            at=TRANSLATE,
        )
    extra = next((fact for fact in has if fact not in had), "its parts again, or in another order")
    expect(
        had == has,
        f"The backup was sent more than the request that failed held: {extra:.200}.",
        hint="A reply that broke off is no part of the history.",
        at=TRANSLATE,
    )
    expect(
        sent.system.strip() == failed.system.strip(),
        "The backup was not sent the system prompt that the primary had.",
        hint="For OpenAI, it is the first of the messages.",
        at=TRANSLATE,
    )


@cache
def fallbacks(lab):
    """For each kind of failure that has been tried, where that conversation's requests went."""
    return {}


def expect_fallback(lab, providers, failure):
    fallbacks(lab)[failure] = providers
    expect(
        providers[:1] == ["anthropic"],
        f"A question did not go to Anthropic first, though it had not failed in the last {REST} s.",
        hint="The backup is for outages. Once the rest is over, the primary is asked again.",
        at=ASK,
    )
    expect(
        "openai" in providers,
        f"The request to Anthropic met {failure}, and your program sent none to OpenAI.",
        hint="Step 1 falls back after every `anthropic.APIError` but a 400.",
        at=ASK,
    )


def expect_returned(run, expected):
    expect(
        run.returned == expected,
        f"`run_agent` returned `{run.returned!r:.150}`, where “{expected}” was expected.",
        hint="Return the words of the last reply. If no provider gives one, return `SORRY` alone.",
        at=ASK,
    )


def expect_screen(shown, replies, when):
    shown = [text for text in shown if text != SORRY] if isinstance(shown, list) else shown
    expect(
        shown == replies,
        f"{when}, the customer's screen was left with `{shown!r:.200}`. It should have only the "
        f"replies that arrived whole: `{replies!r:.200}`.",
        hint="Words that were shown stay until you take them back, whichever provider wrote them.",
        at=ASK,
    )


@check
def falls_back(lab):
    """When Anthropic's stream breaks, OpenAI is asked"""
    attempts = lab.program.attempts
    expect_valid(attempts)
    expect_fallback(lab, [each.chat.provider for each in attempts], "a broken stream")


@check
def sends_one_voucher(lab):
    """The backup carries on from the same history, and one voucher is sent"""
    program = lab.program
    vouchers = len(program.shop.rows("vouchers"))
    expect(
        vouchers == 1,
        f"The customer asked for one voucher, and shop.db has {vouchers}.",
        hint="Open the request to OpenAI in the trace. Does it show that a voucher was sent?",
        at=TRANSLATE,
    )
    expect_same_history(program.attempts)
    expect_function(lab, "run_agent")


def note_arguments(program):
    """The practice model reads Python's form of a dictionary too, so look at what is sent."""
    import providers

    completions, providers.arguments_sent = providers.backup.chat.completions, []
    create = completions.create

    def noting(**request):
        response = create(**request)
        for message in request["messages"]:
            for each in dict(message).get("tool_calls") or []:
                providers.arguments_sent.append(dict(dict(each)["function"])["arguments"])
        return response

    completions.create = noting


def arguments_sent(program):
    import providers

    return providers.arguments_sent


def expect_json(arguments):
    try:
        json.loads(str(arguments))
    except ValueError:
        fail(
            f"A call went to OpenAI with the arguments `{arguments!s:.100}`, which is not JSON.",
            hint="Python's own way to write a dictionary has other quotation marks.",
            at=TRANSLATE,
        )


@check
def translates_any_history(lab):
    """So it goes with several turns, several calls in a turn, and words beside them"""
    first, second = lab.hidden("orders")
    answer = f"Both are sent. Your reference is {code_word(lab)}."
    model = script(
        asking(call("send_voucher", first)),
        asking(
            call("lookup_order", second),
            call("send_voucher", second),
            call("send_voucher", first),
            words=f"I see two more problems, {code_word(lab)}.",
        ),
        asking(call("send_voucher", second)),
        say(answer),
    )
    lab.program.probe(note_arguments)
    run = ask(lab, model, down("overload", after=2))
    expect_valid(run.refused)
    expect_fallback(lab, run.providers, "an overload")
    expect_same_history(run.attempts)
    for arguments in lab.program.probe(arguments_sent):
        expect_json(arguments)
    expect(
        run.vouchers == 4,
        f"Between them the two models asked for 4 vouchers, and shop.db gained {run.vouchers}.",
        hint="Run each call of a whole reply once. An order may rightly get several vouchers.",
        at="run_agent",
    )
    expect_returned(run, answer)


@check
def takes_back_half_a_reply(lab):
    """The customer is not left with half a reply"""
    whole = [each.text for each in lab.program.replies if each.text and not each.cut_short]
    expect_screen(first_screen(lab), whole, "After Anthropic's stream broke")


@check
def gives_up_cleanly(lab):
    """If both streams break, the customer gets the apology and nothing is run"""
    order = lab.hidden("orders")[0]
    model = script(asking(call("send_voucher", order), words="I will send you a voucher at once."))
    run = ask(lab, model, down("broken_stream"), down("broken_stream", "openai"))
    expect_returned(run, SORRY)
    expect_screen(run.screen, [], "After both providers' streams broke")


@check
def tells_an_outage_from_a_bad_request(lab):
    """A 400 goes to no backup, and every other failure does"""
    refusal = Refusal(f"Not valid for the account {code_word(lab)}.")
    run = ask(lab, script(refusal), then_wait=0)
    expect(
        run.providers == ["anthropic"],
        f"Anthropic answered 400, and your program's requests went to {run.providers}. One to "
        "Anthropic was expected, and no other.",
        hint="A 400 says that the request is at fault, not the provider.",
        at=ASK,
    )
    expect_returned(run, SORRY)
    order = lab.hidden("orders")[0]
    first = lab.random.choice([401, 403, 404])
    for status in (first, 413, 422, 429):
        answer = f"Your reference is {code_word(lab)}."

        def model(chat, status=status, answer=answer):
            if chat.provider == "anthropic":
                raise Refusal("This account cannot be served.", status=status)
            return say(answer) if chat.results else asking(call("lookup_order", order))

        run = ask(lab, model)
        expect(
            status != first or run.providers[:1] == ["anthropic"],
            "After one question had met a 400, the next did not go to Anthropic.",
            hint="One bad request says nothing of the provider, so it begins no rest.",
            at=ASK,
        )
        expect_fallback(lab, run.providers, f"a {status}")
        expect_returned(run, answer)


@check
def rests_the_primary(lab):
    """After a failure Anthropic is left alone for 60 s, and then asked again"""
    program, answer = lab.program, say("It is on its way.")
    run = ask(lab, script(answer), down("timeout"), down("overload", "openai"), then_wait=0)
    expect_fallback(lab, run.providers, "a timeout")
    expect_returned(run, SORRY)
    failed_at = run.attempts[0].at + TIMEOUT
    program.probe(sleep, failed_at + REST // 2 - program.seconds)
    run = ask(lab, script(answer), down("overload", "openai"), then_wait=0)
    expect(
        set(run.providers) == {"openai"},
        f"A question came {REST // 2} s after a request to Anthropic had timed out, and OpenAI was "
        f"down. Its requests went to {run.providers}, where only OpenAI was expected.",
        hint=REST_HINT,
        at=ASK,
    )
    expect_returned(run, SORRY)
    program.probe(sleep, failed_at + REST - 1 - program.seconds)
    program.probe(slow_down_the_lookup, 1)
    run = ask(lab, script(asking(call("lookup_order", lab.hidden("orders")[0])), answer))
    expect(
        run.providers[:1] == ["openai"],
        f"A new question came {REST - 1} s after a request to Anthropic had timed out, and OpenAI "
        f"had failed too. Its requests went to {run.providers}, where OpenAI was expected first.",
        hint=REST_HINT,
        at=ASK,
    )
    expect_valid(run.refused)
    expect(
        run.providers == ["openai", "anthropic"],
        "Anthropic's rest ended between the two requests of a conversation. They went to "
        f"{run.providers}, where the second was expected to go to Anthropic.",
        hint="Choose the provider anew for each request. Using the backup does not make the rest "
        "longer, even if the backup fails.",
        at=ASK,
    )
    expect_returned(run, answer.text)
    for failure, providers in fallbacks(lab).items():
        expect(
            "anthropic" not in providers[providers.index("openai") :],
            f"In a conversation where Anthropic met {failure}, your requests went to {providers}. "
            "It should not have been asked again.",
            hint="Every failure that goes to the backup begins a rest.",
            at=ASK,
        )


@summary
def requests_and_vouchers(lab):
    providers = [each.chat.provider for each in lab.program.attempts if each.chat]
    yield f"Requests: {', '.join(providers) or 'none'}"
    yield f"Vouchers in shop.db: {len(lab.program.shop.rows('vouchers'))}"
