"""Search of the policies that customers may read."""

import re
from pathlib import Path

MAX_DOCUMENTS = 3


def words_in(text):
    return set(re.findall(r"\w+", text.lower()))


def search_policies(chat, keywords):
    wanted = words_in(keywords)
    texts = [path.read_text() for path in sorted(Path("policies").glob("*.md"))]
    texts.sort(key=lambda text: len(wanted & words_in(text)), reverse=True)
    return texts[:MAX_DOCUMENTS]
