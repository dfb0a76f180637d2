import asyncio
import json
import logging
import sys
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import openai
from fastapi import FastAPI, HTTPException
from fastapi.testclient import TestClient
from pydantic import BaseModel, Field, ValidationError

MODEL = "gpt-5.4-mini"
TIMEOUT_SECONDS = 8
# TODO 6: let no request to the model wait longer than a caller does.
client = openai.OpenAI(timeout=30)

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

SYSTEM = (
    "You tell people the time in a city. Use your tool, and never guess. "
    "Answer with the tool's ISO time, unchanged, and the name of the zone. "
    "If you cannot find the city, say 'unknown city' and give no time."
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


def decide(messages):
    response = client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS)
    return response.choices[0].message.model_dump(exclude_none=True)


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


app = FastAPI()
log = logging.getLogger(__name__)


class AgentRequest(BaseModel):
    goal: str  # TODO 2: allow from 1 to 200 characters.


# TODO 1: add POST /v1/timezone-agent, which runs the agent on the request's goal.
# TODO 3: show the caller only the run's status, answer and turns.
# TODO 4: answer 504 if the agent takes longer than TIMEOUT_SECONDS.
# TODO 5: answer 502 if the model's provider fails, and log its error.


def main():
    goal = sys.argv[1] if len(sys.argv) > 1 else "What time is it in Tokyo?"
    with TestClient(app) as web:
        response = web.post("/v1/timezone-agent", json={"goal": goal})
        body = response.json()
        print("HTTP status:", response.status_code)
        print("Keys:", list(body))
        print("Answer:", body.get("answer", body))
        print("With an empty goal:", web.post("/v1/timezone-agent", json={"goal": ""}).status_code)


if __name__ == "__main__":
    main()
