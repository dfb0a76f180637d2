from track.model import support_agent

from lessons.lab.api import say


def reply(chat):
    if "tide" not in chat.question:
        return support_agent(chat)
    if tide := chat.result_of("get_tide"):
        return say(f"High tide is at {tide.get('high', 'a time that I was not told')}.")
    return chat.call("get_tide", port="Dover")
