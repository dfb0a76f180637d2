import math
import re
import sys

import agent
import keywords
import library


def spread(words):
    """As few pieces as will do, all of 60 words, evenly spaced."""
    if len(words) <= 60:
        return [words] if words else []
    gaps = math.ceil((len(words) - 60) / 40)
    starts = [(len(words) - 60) * step // gaps for step in range(gaps + 1)]
    return [words[start : start + 60] for start in starts]


def split_document(document):
    opening, *rest = re.split(r"(?m)^## (.*)$", document["text"])
    pieces = [
        (heading, words)
        for heading, body in [("", opening), *zip(rest[::2], rest[1::2])]
        for words in spread(body.split())
    ]
    return [
        dict(
            id="%s#%d" % (document["name"], number),
            source=document["name"],
            heading=f"{heading} ({document['title']})",
            text=" ".join(words),
            words=len(words),
        )
        for number, (heading, words) in enumerate(pieces, 1)
    ]


def ask(question):
    passages = sum(map(split_document, library.load_documents()), [])
    index = keywords.KeywordIndex(passages)
    return agent.run_agent(question, lambda query: index.search(query)[:3])


print("Answer:", ask(sys.argv[1] if sys.argv[1:] else "What do I soak the kettle in to descale it?"))
