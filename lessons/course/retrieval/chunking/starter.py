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
    # TODO 1: begin each piece OVERLAP words before the last one ended, and stop at the text's end.
    return [" ".join(words[start : start + MAX_WORDS]) for start in range(0, len(words), MAX_WORDS)]


def sections(text):
    """Each section's heading and text. Before the first heading, the heading is empty."""
    # TODO 2: begin a new section at each line that starts with "## ".
    return [("", text)]


def split_document(document):
    # TODO 3: cut each section into windows, and say where each passage is from.
    return [
        {"id": "", "source": "", "heading": "", "text": text} for text in windows(document["text"])
    ]


index = KeywordIndex(passage for each in load_documents() for passage in split_document(each))


def search_documents(query):
    return index.search(query)[:LIMIT]


def ask(question):
    return run_agent(question, search_documents)


question = sys.argv[1] if len(sys.argv) > 1 else "What do I soak the kettle in to descale it?"
print("Answer:", ask(question))
