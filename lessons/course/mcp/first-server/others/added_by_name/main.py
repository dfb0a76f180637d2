"""A client of the shop's server: an agent that has no tools of its own."""

import sys

from pydantic_ai import Agent, UsageLimits
from pydantic_ai.mcp import MCPToolset
from server import server

agent = Agent(
    "anthropic:claude-haiku-4-5",
    instructions="You are a shop's support agent. Use your tools, and never guess.",
    toolsets=[MCPToolset(server, read_timeout=10, tool_error_behavior="failed")],
    model_settings={"timeout": 30},
)

question = sys.argv[1] if len(sys.argv) > 1 else "Where are my headphones? I think it's order 14."
result = agent.run_sync(question, usage_limits=UsageLimits(request_limit=10))
for message in result.all_messages():
    for part in message.parts:
        if part.part_kind == "tool-call":
            print("Tool:", part.tool_name, part.args_as_dict())
print("Answer:", result.output)
