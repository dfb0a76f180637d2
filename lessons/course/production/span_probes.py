"""Probes that read a program's spans, and give it spans to read."""


def take_spans(program):
    """The spans that have ended since the last look, in the order in which they began."""
    import json

    import telemetry

    spans = sorted(telemetry.exporter.get_finished_spans(), key=lambda span: span.start_time)
    telemetry.exporter.clear()
    return [
        {
            "name": str(span.name),
            "id": str(span.context.span_id),
            "parent": span.parent and str(span.parent.span_id),
            "kind": str(getattr(span.kind, "name", span.kind)),
            "start": (span.start_time - spans[0].start_time) / 1e9,
            "end": (span.end_time - spans[0].start_time) / 1e9,
            "is_error": span.status.status_code.name == "ERROR",
            "attributes": dict(span.attributes),
            "texts": {
                "its name": str(span.name),
                **{f"`{key}`": f"{key} {value}" for key, value in span.attributes.items()},
                "its status": span.status.description or "",
                "an event": json.dumps(
                    [[each.name, dict(each.attributes or {})] for each in span.events], default=str
                ),
            },
        }
        for span in spans
    ]


def break_the_lookup(program, kind):
    """From now on `lookup_order` raises an exception of a new class, which nothing catches."""
    import functools

    import agent

    @functools.wraps(agent.lookup_order)
    def broken(order_id):
        raise type(kind, (Exception,), {"__module__": "agent"})("The check broke this tool.")

    agent.FUNCTIONS["lookup_order"] = broken


def try_own_seconds(program, rows):
    """Each row has a span's name, its parent's place in the rows, and its start and its end."""
    from opentelemetry import context, trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer, spans = provider.get_tracer("check"), []
    for name, parent, start, _ in rows:
        within = context.Context() if parent is None else trace.set_span_in_context(spans[parent])
        spans.append(tracer.start_span(name, within, start_time=(1000 + start) * 10**9))
    for number in sorted(range(len(rows)), key=lambda number: rows[number][3]):
        spans[number].end((1000 + rows[number][3]) * 10**9)
    return program.own_seconds(exporter.get_finished_spans())
