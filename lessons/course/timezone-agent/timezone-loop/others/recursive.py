import json
import sys
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import openai
from pydantic import BaseModel, Field, ValidationError

MODEL = "gpt-5.4-mini"
client = openai.OpenAI()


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


def perform(function):
    try:
        tool = {"get_local_time": get_local_time}[function["name"]]
        return tool(**GetLocalTimeArgs(**json.loads(function["arguments"])).model_dump())
    except (KeyError, ValueError, TypeError) as error:
        return {"ok": False, "error": repr(error)}


def take_turn(history, decide, trace, taken):
    if taken == 4:
        return dict(status="stopped", answer=None, turns=taken, trace=trace)
    reply = decide(history)
    if "tool_calls" not in reply:
        return dict(status="done", answer=reply["content"], turns=taken + 1, trace=trace)
    history = [*history, reply]
    for call in reply["tool_calls"]:
        outcome = perform(call["function"])
        history += [{"role": "tool", "tool_call_id": call["id"], "content": str(outcome)}]
        trace += (dict(tool=call["function"]["name"], arguments=call["function"]["arguments"], result=outcome),)
    return take_turn(history, decide, trace, taken + 1)


def run_agent(goal, decide):
    rules = "Reply with local_iso and tz, or else with UNKNOWN CITY."
    return take_turn([{"role": "developer", "content": rules}, {"role": "user", "content": goal}], decide, (), 0)


if __name__ == "__main__":
    print(run_agent("Is it late in Cairo?", decide))
