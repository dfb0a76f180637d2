"""An agent loop that knows nothing of MCP."""

import anthropic

INSTRUCTIONS = "You are a shop's support agent. Use your tools, and never guess."


async def converse(question, tools, run_tool, system=INSTRUCTIONS):
    """Offer the model `tools`, and return its answer.

    For each call it awaits `run_tool(name, arguments)`, which returns the text for the model and
    whether the call failed.
    """
    messages = [{"role": "user", "content": question}]
    async with anthropic.AsyncAnthropic(timeout=30) as claude:
        for _ in range(10):
            response = await claude.messages.create(
                model="claude-haiku-4-5",
                max_tokens=500,
                system=system,
                tools=tools,
                messages=messages,
            )
            if response.stop_reason != "tool_use":
                return "".join(block.text for block in response.content if block.type == "text")
            results = []
            for call in [block for block in response.content if block.type == "tool_use"]:
                text, failed = await run_tool(call.name, call.input)
                print("Tool:", call.name, call.input, "->", text)
                results.append(
                    {
                        "type": "tool_result",
                        "tool_use_id": call.id,
                        "content": text or "The tool gave no text.",
                        "is_error": failed,
                    }
                )
            messages.append({"role": "assistant", "content": response.content})
            messages.append({"role": "user", "content": results})
    return "Sorry, I could not finish that."
