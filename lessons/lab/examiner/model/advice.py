"""The usual refusals in a beginner's words. Every protocol shares them."""

UNANSWERED = (
    "The model asked for a tool, and your next request did not carry that tool's result. "
    "Every call needs a result with the same id, straight after the model's turn."
)
ORPHAN = (
    "You sent a tool's result, but the history does not hold the model's request for it. The model "
    "remembers nothing: add its turn to the messages first, then the result with the same id."
)
REPEATED = "Each tool call takes exactly one result, and this one has two."
NOT_TEXT = "A tool's result must be text. Turn it into a string first, as JSON for example."
NO_MESSAGES = "A request needs at least one message."
EMPTY = "A message may not be empty. Look for a turn that is added even when it has nothing in it."
TOOL_NAME = "A tool's name may hold only letters, digits, _ and -, and no two tools may share one."
TOOL_SCHEMA = 'Each tool needs a schema for its arguments: a dictionary whose "type" is "object".'
