import asyncio
import json
import logging
import math
import re
import sys
import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import openai
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, Field, ValidationError

MODEL = "gpt-5.4-mini"
# Example prices, in dollars for a million tokens. For a live model, use your provider's.
PRICES = {"input": 0.50, "output": 2.00}
TIMEOUT_SECONDS = 8
client = openai.OpenAI(timeout=TIMEOUT_SECONDS, max_retries=1)

BRIEF = {
    "user": "Someone on a remote team who is about to call a colleague abroad.",
    "goal": "Tell the current local time in a city that is named in plain words.",
    "done_when": "The answer has the ISO time and the zone's name, or says 'unknown city'.",
    "non_goals": ["Booking meetings", "Converting past or future times"],
    "bounds": {
        "questions": 20,
        "pass_rate": 0.9,
        "p95_seconds": 3,
        "cost_dollars": 0.01,
        "turns": 4,
        "write_tools": 0,
    },
}

ALIASES = {"El Paso": "America/Denver", "Las Palmas": "Atlantic/Canary"}
SYSTEM = (
    "You tell people the time in a city. Use your tool, and never guess. "
    "Answer with the tool's ISO time, unchanged, and the name of the zone. "
    "If you cannot find the city, say 'unknown city' and give no time. "
    f"For these cities, use these zones: {json.dumps(ALIASES)}"
)


def get_local_time(tz):
    try:
        zone = ZoneInfo(tz)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return {"ok": False, "error": f"There is no time zone named {tz!r}."}
    local_iso = datetime.now(zone).isoformat(timespec="seconds")
    return {"ok": True, "tz": tz, "local_iso": local_iso, "utc_offset": local_iso[-6:]}


class GetLocalTimeArgs(BaseModel):
    tz: str = Field(description="An IANA time zone name, such as Europe/Paris.")


TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_local_time",
            "description": "Get the current date and time in one time zone.",
            "parameters": GetLocalTimeArgs.model_json_schema(),
        },
    }
]
READ_ONLY_TOOLS = ["get_local_time"]


def run_tool(name, arguments):
    if name != "get_local_time":
        return {"ok": False, "error": f"There is no tool named {name!r}."}
    try:
        args = GetLocalTimeArgs.model_validate_json(arguments)
    except ValidationError as error:
        return {"ok": False, "error": f"Bad arguments: {error}"}
    return get_local_time(args.tz)


def run_agent(goal, decide):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": goal}]
    trace = []
    max_turns = BRIEF["bounds"]["turns"]
    for turn in range(1, max_turns + 1):
        reply = decide(messages)
        if not reply.get("tool_calls"):
            answer = reply.get("content", "")
            return {"status": "done", "answer": answer, "turns": turn, "trace": trace}
        messages.append(reply)
        for call in reply["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            result = run_tool(name, arguments)
            trace.append({"tool": name, "arguments": arguments, "result": result})
            content = json.dumps(result)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    return {"status": "stopped", "answer": "", "turns": max_turns, "trace": trace}


def answer_goal(goal):
    calls = []

    def decide(messages):
        started = time.perf_counter()
        raw = client.chat.completions.with_raw_response.create(
            model=MODEL, messages=messages, tools=TOOLS
        )
        calls.append(measure_call(raw, time.perf_counter() - started))
        return raw.parse().choices[0].message.model_dump(exclude_none=True)

    result = run_agent(goal, decide)
    return {**result, "calls": calls}


app = FastAPI()
log = logging.getLogger(__name__)


class AgentRequest(BaseModel):
    goal: str = Field(min_length=1, max_length=200)


class AgentResponse(BaseModel):
    """All that a caller is shown of a run."""

    status: str
    answer: str
    turns: int


@app.post("/v1/timezone-agent", response_model=AgentResponse)
async def timezone_agent(request: AgentRequest):
    work = asyncio.to_thread(answer_goal, request.goal)
    try:
        return await asyncio.wait_for(work, TIMEOUT_SECONDS)
    except TimeoutError:
        raise HTTPException(504, "The agent took too long.") from None
    except openai.APIError as error:
        log.warning("The provider failed: %s", error)
        raise HTTPException(502, "The model's provider failed.") from error


def broken_bounds(figures):
    broken = []
    for name, limit in BRIEF["bounds"].items():
        if name not in figures:
            holds = False  # What nobody has measured is not met.
        elif name in ("questions", "pass_rate"):
            holds = figures[name] >= limit
        elif name in ("p95_seconds", "cost_dollars"):
            holds = figures[name] < limit
        else:
            holds = figures[name] <= limit
        if not holds:
            broken.append(name)
    return broken


GOLDEN = [
    ("What time is it in Tokyo?", "Asia/Tokyo"),
    ("What time is it in London?", "Europe/London"),
    ("Current time in New York, please.", "America/New_York"),
    ("How late is it in Berlin?", "Europe/Berlin"),
    ("what time is it in nairobi", "Africa/Nairobi"),
    ("What time is it in São Paulo?", "America/Sao_Paulo"),
    ("What time is it in Mumbai?", "Asia/Kolkata"),
    ("What do the clocks say in Kathmandu?", "Asia/Kathmandu"),
    ("Is it too early to call Seattle?", "America/Los_Angeles"),
    ("What time is it in Phoenix?", "America/Phoenix"),
    ("What time is it in El Paso?", "America/Denver"),
    ("What time is it in Beijing?", "Asia/Shanghai"),
    ("Local time in Barcelona?", "Europe/Madrid"),
    ("What time is it in Las Palmas?", "Atlantic/Canary"),
    ("What time is it in Honolulu?", "Pacific/Honolulu"),
    ("What time is it in Dubai right now?", "Asia/Dubai"),
    ("What time is it in Sydney?", "Australia/Sydney"),
    ("Is it morning in Auckland?", "Pacific/Auckland"),
    ("What time is it in Atlantis?", None),
    ("Tell me the time in Zorbington.", None),
]


def find_time(answer):
    """The first ISO time in an answer, as a datetime with its offset, or None."""
    found = re.search(r"\d{4}-\d\d-\d\dT[\d:.]+[+-]\d\d:\d\d", answer)
    try:
        return datetime.fromisoformat(found[0]) if found else None
    except ValueError:
        return None


def score(answer, zone):
    said = find_time(answer)
    if zone is None:
        return said is None and "unknown city" in answer.lower()
    if said is None or zone not in answer:
        return False
    is_now = abs((datetime.now(UTC) - said).total_seconds()) <= 60
    return is_now and said.utcoffset() == said.astimezone(ZoneInfo(zone)).utcoffset()


def run_eval(agent):
    rows = []
    for question, zone in GOLDEN:
        result = agent(question)
        passed = score(result["answer"], zone)
        rows.append({"question": question, "zone": zone, "passed": passed, **result})
    return rows


def measure_call(raw, waited):
    # TODO 1: work out the dollars from the response's usage and PRICES.
    # TODO 2: if the practice model answered, say so, and take the seconds from its header.
    return {"seconds": waited, "dollars": 0, "simulated": False}


def percentile(values, percent):
    # TODO 3: return the value at that percentile, by nearest rank. This is only the mean.
    return sum(values) / len(values)


def summarise(rows):
    # TODO 4: an answer takes several requests. These two lines count only the first.
    seconds = [row["calls"][0]["seconds"] for row in rows]
    dollars = [row["calls"][0]["dollars"] for row in rows]
    simulated = any(call["simulated"] for row in rows for call in row["calls"])
    return {
        "source": "practice model" if simulated else "live model",
        "questions": len(rows),
        "pass_rate": sum(row["passed"] for row in rows) / len(rows),
        "turns": max(row["turns"] for row in rows),
        "write_tools": sum(tool["function"]["name"] not in READ_ONLY_TOOLS for tool in TOOLS),
        "p50_seconds": percentile(seconds, 50),
        "p95_seconds": percentile(seconds, 95),
        "cost_dollars": max(dollars),
    }


def report():
    figures = summarise(run_eval(answer_goal))
    print("Source:", figures["source"])
    if figures["source"] == "practice model":
        print("Latency and prices are simulated.")
    print(f"Passed: {figures['pass_rate']:.0%} of {figures['questions']} questions")
    print(f"Latency: p50 {figures['p50_seconds']:.2f} s, p95 {figures['p95_seconds']:.2f} s")
    print(f"Dearest answer: ${figures['cost_dollars']:.5f}")
    print("Broken bounds:", broken_bounds(figures))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("Answer:", answer_goal(sys.argv[1])["answer"])
    else:
        report()
