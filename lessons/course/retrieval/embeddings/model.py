from track.model import help_desk


def reply(chat):
    return help_desk(chat)
