import sys

import agent
import telemetry
from opentelemetry import trace

tracer = trace.get_tracer(__name__)


def traced(describe, kind=trace.SpanKind.INTERNAL):
    def decorate(function):
        def wrapper(argument):
            name, attributes = describe(argument)
            span = tracer.start_span(name, kind=kind)
            attributes["operation.name"] = name.split()[0]
            span.set_attributes({f"gen_ai.{key}": value for key, value in attributes.items()})
            try:
                with trace.use_span(span, record_exception=False, set_status_on_exception=False):
                    result = function(argument)
                span.set_status(trace.StatusCode.OK)
                return result
            except BaseException as error:
                kind_of_error = f"{type(error).__module__}.{type(error).__qualname__}"
                span.set_attribute("error.type", kind_of_error)
                span.set_status(trace.Status(trace.StatusCode.ERROR, "The step failed."))
                raise
            finally:
                span.end()

        return wrapper

    return decorate


@traced(
    lambda _: (f"chat {agent.MODEL}", {"provider.name": "openai", "request.model": agent.MODEL}),
    trace.SpanKind.CLIENT,
)
def request(messages):
    response = agent.ask_model(messages)
    trace.get_current_span().set_attributes(
        {
            "gen_ai.response.id": response.id,
            "gen_ai.response.finish_reasons": (response.choices[0].finish_reason,),
            "gen_ai.usage.input_tokens": response.usage.prompt_tokens,
            "gen_ai.usage.output_tokens": response.usage.completion_tokens,
            "shop.messages": len(messages),
        }
    )
    return response


@traced(lambda c: (f"execute_tool {c.function.name}", {"tool.name": c.function.name, "tool.call.id": c.id}))
def use(call):
    with tracer.start_as_current_span("work", record_exception=False, set_status_on_exception=False):
        return agent.run_tool(call)


@traced(lambda _: ("invoke_agent support", {"provider.name": "openai", "agent.name": "support"}))
def run_agent(question):
    return agent.converse(question, request, use)


def own_seconds(spans):
    def length(span):
        return span.end_time - span.start_time

    def own(span):
        children = [s for s in spans if s.parent and s.parent.span_id == span.context.span_id]
        return length(span) - sum(map(length, children))

    names = {span.name for span in spans}
    return {name: round(sum(own(s) for s in spans if s.name == name) / 10**9, 3) for name in names}


if __name__ == "__main__":
    print(run_agent(sys.argv[1] if sys.argv[1:] else "Track my parcels: orders 1, 4 and 6."))
    print(own_seconds(telemetry.exporter.get_finished_spans()))
