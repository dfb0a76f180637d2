import sys

from pydantic_ai import Agent

# TODO 1: make an agent that uses the model "anthropic:claude-haiku-4-5".
# TODO 3: give it instructions: it is a trip assistant, and answers in one sentence.

question = sys.argv[1] if len(sys.argv) > 1 else "What should I see in Madrid?"

# TODO 2: run the agent on the question, and print its answer in place of this one.
print("Answer:", "Nobody is here to answer that.")
