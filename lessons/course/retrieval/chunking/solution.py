import sys

from agent import run_agent
from keywords import KeywordIndex
from library import load_documents

LIMIT = 3
MAX_WORDS = 60
OVERLAP = 20


def windows(text):
    """The text in pieces of at most MAX_WORDS words."""
    words = text.split()
    pieces = []
    for start in range(0, len(words), MAX_WORDS - OVERLAP):
        pieces.append(" ".join(words[start : start + MAX_WORDS]))
        if start + MAX_WORDS >= len(words):
            break
    return pieces


def sections(text):
    """Each section's heading and text. Before the first heading, the heading is empty."""
    found = [("", [])]
    for line in text.splitlines():
        if line.startswith("## "):
            found.append((line.removeprefix("## "), []))
        else:
            found[-1][1].append(line)
    return [(heading, "\n".join(lines)) for heading, lines in found]


def split_document(document):
    title, passages = document["title"], []
    for heading, section in sections(document["text"]):
        for text in windows(section):
            passages.append(
                {
                    "id": f"{document['name']}#{len(passages) + 1}",
                    "source": document["name"],
                    "heading": f"{title}: {heading}" if heading else title,
                    "text": text,
                }
            )
    return passages


index = KeywordIndex(passage for each in load_documents() for passage in split_document(each))


def search_documents(query):
    return index.search(query)[:LIMIT]


def ask(question):
    return run_agent(question, search_documents)


question = sys.argv[1] if len(sys.argv) > 1 else "What do I soak the kettle in to descale it?"
print("Answer:", ask(question))
