"""One async client for the whole module. It needs no timeout: the deadline cancels its request."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import openai
from fastapi import FastAPI, HTTPException
from fastapi.testclient import TestClient
from pydantic import BaseModel, Field, ValidationError

MODEL = "gpt-5.4-mini"
client = openai.AsyncOpenAI()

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


async def decide(messages):
    response = await client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS)
    return response.choices[0].message.model_dump(exclude_none=True)


def run_tool(name, arguments):
    if name != "get_local_time":
        return {"ok": False, "error": f"There is no tool named {name!r}."}
    try:
        args = GetLocalTimeArgs.model_validate_json(arguments)
    except ValidationError as error:
        return {"ok": False, "error": f"Bad arguments: {error}"}
    return get_local_time(args.tz)


async def run_agent(goal, decide):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": goal}]
    trace = []
    max_turns = 4
    for turn in range(1, max_turns + 1):
        reply = await decide(messages)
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


TIMEOUT_SECONDS = 8


@asynccontextmanager
async def lifespan(app):
    yield
    await client.close()


app = FastAPI(lifespan=lifespan)


class AgentRequest(BaseModel):
    goal: str = Field(min_length=1, max_length=200)


@app.post("/v1/timezone-agent")
async def timezone_agent(request: AgentRequest):
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            result = await run_agent(request.goal, decide)
        return {key: result[key] for key in ("status", "answer", "turns")}
    except TimeoutError:
        raise HTTPException(504, "The agent took too long.") from None
    except openai.APIError as error:
        raise HTTPException(502, "The model's provider failed.") from error


def main():
    goal = sys.argv[1] if len(sys.argv) > 1 else "What time is it in Tokyo?"
    with TestClient(app) as web:
        response = web.post("/v1/timezone-agent", json={"goal": goal})
        body = response.json()
        print("HTTP status:", response.status_code)
        print("Answer:", body.get("answer", body))
        print("With an empty goal:", web.post("/v1/timezone-agent", json={"goal": ""}).status_code)


if __name__ == "__main__":
    main()
