"""The Responses API, with a timeout on each request and the response's model as a return type."""

import asyncio
import json
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import openai
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, ConfigDict, Field, ValidationError

TIMEOUT_SECONDS = 8
MAX_TURNS = 4
INSTRUCTIONS = (
    "You tell people the time in a city. Use your tool, and never guess. "
    "Answer with the tool's ISO time, unchanged, and the name of the zone. "
    "If you cannot find the city, say 'unknown city' and give no time."
)
client = openai.OpenAI()
app = FastAPI()


class Zone(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tz: str = Field(description="An IANA time zone name, such as Europe/Paris.")


class Question(BaseModel):
    goal: str = Field(min_length=1, max_length=200)


class Outcome(BaseModel):
    status: Literal["done", "stopped"]
    answer: str = ""
    turns: int


TOOL = {
    "type": "function",
    "name": "get_local_time",
    "description": "Get the current date and time in one time zone.",
    "parameters": Zone.model_json_schema(),
    "strict": True,
}


def run_tool(call):
    if call.name != TOOL["name"]:
        return {"ok": False, "error": f"There is no tool named {call.name!r}."}
    try:
        tz = Zone.model_validate_json(call.arguments).tz
        now = datetime.now(ZoneInfo(tz))
    except (ValidationError, ZoneInfoNotFoundError, ValueError, OSError):
        return {"ok": False, "error": "Give `tz`, the name of a time zone."}
    return {"ok": True, "tz": tz, "local_iso": now.isoformat(timespec="seconds")}


def run_agent(goal):
    items = [{"role": "user", "content": goal}]
    for turn in range(1, MAX_TURNS + 1):
        response = client.responses.create(
            model="gpt-5.4-mini",
            instructions=INSTRUCTIONS,
            input=items,
            tools=[TOOL],
            store=False,
            timeout=TIMEOUT_SECONDS,
        )
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return Outcome(status="done", answer=response.output_text, turns=turn)
        items += response.output
        for call in calls:
            output = json.dumps(run_tool(call))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
    return Outcome(status="stopped", turns=MAX_TURNS)


@app.post("/v1/timezone-agent")
async def ask(question: Question) -> Outcome:
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            return await asyncio.to_thread(run_agent, question.goal)
    except (TimeoutError, openai.APITimeoutError):
        raise HTTPException(504, "No answer came in time.") from None
    except openai.APIError:
        raise HTTPException(502, "The model is not available.") from None
