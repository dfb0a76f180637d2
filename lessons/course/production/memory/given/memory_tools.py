"""What the model is told of the two tools."""

TOPICS = ["name", "delivery", "contact", "size"]

TOOLS = [
    {
        "name": "remember",
        "description": (
            "Save a lasting fact that the customer has told you about themselves. "
            "It replaces any earlier fact on that topic."
        ),
        "input_schema": {
            "type": "object",
            "properties": {
                "topic": {"type": "string", "enum": TOPICS},
                "fact": {"type": "string", "description": "At most 200 characters."},
            },
            "required": ["topic", "fact"],
        },
    },
    {
        "name": "forget",
        "description": "Delete what is saved on one topic, or everything, when the customer asks.",
        "input_schema": {
            "type": "object",
            "properties": {"topic": {"type": "string", "enum": [*TOPICS, "everything"]}},
            "required": ["topic"],
        },
    },
]
