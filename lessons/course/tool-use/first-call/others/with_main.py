import sys

from anthropic import Anthropic


def main(text="Hello, can you help me with an order?"):
    with Anthropic() as api:
        reply = api.messages.create(
            model="claude-haiku-4-5",
            max_tokens=1024,
            messages=[{"role": "user", "content": [{"type": "text", "text": text}]}],
        )
    print("debug:", reply)
    words = "".join(block.text for block in reply.content if block.type == "text")
    print(f"Input tokens: {reply.usage.input_tokens}, output tokens: {reply.usage.output_tokens}")
    print(f"Stop reason: {reply.stop_reason!r}")
    print(f"Answer: {words}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
