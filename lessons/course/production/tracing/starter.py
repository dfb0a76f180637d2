import sys
from collections import defaultdict
from contextlib import contextmanager

import agent
import telemetry
from opentelemetry.trace import SpanKind, StatusCode


# TODO 4: all three spans need the same care over an exception.


def ask_model(messages):
    """agent.ask_model, in a span."""
    return agent.ask_model(messages)  # TODO 2


def run_tool(call):
    """agent.run_tool, in a span."""
    return agent.run_tool(call)  # TODO 3


def run_agent(question):
    """agent.converse, in a span."""
    return agent.converse(question, ask_model, run_tool)  # TODO 1


def own_seconds(spans):
    """For each name, the seconds spent in spans of that name and not in their children."""
    return {}  # TODO 5


question = sys.argv[1] if len(sys.argv) > 1 else "Track my parcels: orders 1, 4 and 6."
print("Answer:", run_agent(question))
seconds = own_seconds(telemetry.exporter.get_finished_spans())
for name in sorted(seconds, key=seconds.get, reverse=True):
    print(f"{seconds[name]:.1f} s  {name}")
