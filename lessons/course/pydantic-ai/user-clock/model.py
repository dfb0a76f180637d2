from track.model import mentions, trip_assistant, use_example_tool


def reply(chat):
    if mentions(r"\boven\b", chat.question):
        return use_example_tool(chat, "read_oven")
    return trip_assistant(chat)
