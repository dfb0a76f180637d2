"""Uses the libraries that only the larger warm server holds."""

import asyncio
import logging

from lessons.lab.learner.mcp_notes import note_every_server
from lessons.lab.learner.warming import use_clients


def use_libraries() -> None:
    """The environment must lead the SDKs to a practice model, and MCP_URL to a server."""
    handlers, level = logging.root.handlers[:], logging.root.level
    for _ in range(2):
        _use_numpy()
        _use_opentelemetry()
        asyncio.run(_use_mcp())
    use_clients()
    # Making a server sets logging up, which a new interpreter would not have done.
    logging.root.handlers[:] = handlers
    logging.root.setLevel(level)
    note_every_server()


def _use_numpy() -> None:
    import numpy
    import openai

    with openai.OpenAI() as client:
        made = client.embeddings.create(model="m", input=["warm", "cold"], dimensions=8)
    vectors = numpy.array([each.embedding for each in made.data])
    numpy.argsort(vectors @ vectors[0] / numpy.linalg.norm(vectors, axis=1))


def _use_opentelemetry() -> None:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(InMemorySpanExporter()))
    with provider.get_tracer("warming").start_as_current_span("span") as span:
        span.set_attribute("place", "here")


async def _use_mcp() -> None:
    import os

    from mcp import Client
    from mcp.server import MCPServer
    from pydantic_ai import Agent
    from pydantic_ai.mcp import MCPToolset

    server = MCPServer("warming", log_level="ERROR")

    @server.tool()
    def measure(place: str) -> dict[str, str]:
        """Measure the warmth."""
        return {place: "warm"}

    @server.resource("warmth://{place}")
    def warmth(place: str) -> str:
        return "warm"

    @server.prompt()
    def ask(place: str) -> str:
        return f"How warm is it {place}?"

    async with Client(server) as client:
        await client.list_resources()
        await client.list_resource_templates()
        await client.read_resource("warmth://here")
        await client.list_prompts()
        await client.get_prompt("ask", {"place": "here"})
    for where in (server, os.environ["MCP_URL"]):
        async with Client(where) as client:
            await client.list_tools()
            await client.call_tool("measure", {"place": "here"})
        async with Agent("anthropic:claude-haiku-4-5", toolsets=[MCPToolset(where)]) as agent:
            await agent.run("How warm is it?")
