import sys

import anthropic

client = anthropic.Anthropic()
question = sys.argv[1] if len(sys.argv) > 1 else "Hello, can you help me with an order?"
print("Customer:", question)

# TODO 1: send the question to the model, and keep what comes back as response.

# TODO 2: print "Answer:" and the model's words.

# TODO 3: print "Stop reason:" and why the model stopped.

# TODO 4: print "Input tokens:" and "Output tokens:", each with its count.
