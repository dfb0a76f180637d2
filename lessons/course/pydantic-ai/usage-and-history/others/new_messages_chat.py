import sys

from pydantic_ai import Agent

agent = Agent("openai-chat:gpt-5.4-mini", instructions="You help travellers.")
past = []


def talk(text):
    run = agent.run_sync(text, message_history=past)
    past.extend(run.new_messages())
    print(len(past), "messages")
    print("Usage: requests=%d in=%d out=%d" % (run.usage.requests, run.usage.input_tokens, run.usage.output_tokens))
    print(run.output)


if __name__ == "__main__":
    talk(sys.argv[1] if len(sys.argv) > 1 else "Off to Rome!")
    talk("What should I see there?")
    talk("Which currency do I need?")
