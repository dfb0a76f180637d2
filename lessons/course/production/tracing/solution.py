import sys
from collections import defaultdict
from contextlib import contextmanager

import agent
import telemetry
from opentelemetry.trace import SpanKind, StatusCode


@contextmanager
def step(operation, subject, attributes, kind=SpanKind.INTERNAL):
    """A span that records of an exception only its class."""
    with telemetry.tracer.start_as_current_span(
        f"{operation} {subject}",
        kind=kind,
        attributes={"gen_ai.operation.name": operation, **attributes},
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield span
        except Exception as error:
            span.set_status(StatusCode.ERROR)
            span.set_attribute("error.type", type(error).__name__)
            raise


def ask_model(messages):
    """agent.ask_model, in a span."""
    attributes = {"gen_ai.provider.name": "openai", "gen_ai.request.model": agent.MODEL}
    with step("chat", agent.MODEL, attributes, SpanKind.CLIENT) as span:
        response = agent.ask_model(messages)
        reasons = [choice.finish_reason for choice in response.choices]
        span.set_attribute("gen_ai.response.finish_reasons", reasons)
        span.set_attribute("gen_ai.usage.input_tokens", response.usage.prompt_tokens)
        span.set_attribute("gen_ai.usage.output_tokens", response.usage.completion_tokens)
        return response


def run_tool(call):
    """agent.run_tool, in a span."""
    attributes = {"gen_ai.tool.name": call.function.name, "gen_ai.tool.call.id": call.id}
    with step("execute_tool", call.function.name, attributes):
        return agent.run_tool(call)


def run_agent(question):
    """agent.converse, in a span."""
    attributes = {"gen_ai.provider.name": "openai", "gen_ai.agent.name": "support"}
    with step("invoke_agent", "support", attributes):
        return agent.converse(question, ask_model, run_tool)


def own_seconds(spans):
    """For each name, the seconds spent in spans of that name and not in their children."""
    names = {span.context.span_id: span.name for span in spans}
    totals = defaultdict(float)
    for span in spans:
        seconds = (span.end_time - span.start_time) / 1e9
        totals[span.name] += seconds
        if span.parent:
            totals[names[span.parent.span_id]] -= seconds
    return dict(totals)


question = sys.argv[1] if len(sys.argv) > 1 else "Track my parcels: orders 1, 4 and 6."
print("Answer:", run_agent(question))
seconds = own_seconds(telemetry.exporter.get_finished_spans())
for name in sorted(seconds, key=seconds.get, reverse=True):
    print(f"{seconds[name]:.1f} s  {name}")
