"""Words that a check plants in a conversation, to see where a program carries them."""

import string


def marker(lab):
    """A word that no program can know in advance."""
    return "".join(lab.random.choices(string.ascii_lowercase, k=8))


def text_of(chat):
    """All that the model reads in a request."""
    return "\n".join(chat.parts)
