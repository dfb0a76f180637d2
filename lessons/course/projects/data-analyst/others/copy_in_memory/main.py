"""An analyst on Anthropic's SDK. It has one tool, and the model looks up the schema for itself."""

import os
import sqlite3

import anthropic
from workbench import Workbench

TOOL = {
    "name": "workbench",
    "description": "Send a line of SQL. The tables are listed in sqlite_master.",
    "input_schema": {
        "type": "object",
        "properties": {
            "request": {
                "type": "object",
                "properties": {"code": {"type": "string"}},
                "required": ["code"],
            }
        },
        "required": ["request"],
    },
}


async def ask(database, question):
    done = []
    failure = {"answered": False, "text": "Sorry, no answer.", "queries": done, "by": "workbench"}
    if not os.path.isfile(database):
        return failure
    history = [{"role": "user", "content": f"Question: {question}"}]
    async with anthropic.AsyncAnthropic(timeout=35) as client:
        while len(history) < 24:
            try:
                async with client.messages.stream(
                    model="claude-haiku-4-5",
                    max_tokens=1024,
                    tools=[TOOL],
                    tool_choice={"type": "auto", "disable_parallel_tool_use": True},
                    messages=history,
                ) as stream:
                    message = await stream.get_final_message()
            except anthropic.AnthropicError:
                break
            if message.stop_reason != "tool_use":
                if not done:
                    break
                return failure | {"answered": True, "text": message.content[0].text}
            call = message.content[-1]
            try:
                if call.name != TOOL["name"]:
                    raise KeyError(call.name)
                code = call.input["request"]["code"]
                output = Workbench(database).table(code)
                done.append(code.strip().rstrip(";"))
            except (KeyError, TypeError, sqlite3.Error) as error:
                output = f"{type(error).__name__}: {error}"
            result = {"type": "tool_result", "tool_use_id": call.id, "content": output}
            history += [
                {"role": "assistant", "content": message.content},
                {"role": "user", "content": [result]},
            ]
    return failure


if __name__ == "__main__":
    import asyncio

    print(asyncio.run(ask("bikes.db", "What is the average fare?")))
