import re

from track.model import COUNTRIES, country_in, mentions, trip_assistant, use_example_tool

from lessons.lab.api import say, together

LANGUAGES = ("Spanish", "French", "Italian", "Portuguese")
PHRASES = {
    "the bill": (
        "La cuenta, por favor.",
        "L'addition, s'il vous plaît.",
        "Il conto, per favore.",
        "A conta, por favor.",
    ),
    "thank you": ("Gracias.", "Merci.", "Grazie.", "Obrigado."),
    "where is the station": (
        "¿Dónde está la estación?",
        "Où est la gare ?",
        "Dov'è la stazione?",
        "Onde fica a estação?",
    ),
}
WANTS_A_TRANSLATION = r"translat|how (do|would|can) (i|you|we) (say|ask)|[\"“]"


def language_in(text):
    country = country_in(text)
    return COUNTRIES[country].language if country else None


def phrases_in(text):
    quoted = re.findall(r"[\"“]([^\"”]+)[\"”]", text)
    known = [phrase for phrase in PHRASES if phrase in text.lower()]
    return quoted or known or re.findall(r"(?i)(?:say|translate) (.+?) (?:in|into|to) ", text)


def is_translator(chat):
    return mentions("translat", chat.system) and not chat.tools


def translator(chat):
    language = language_in(f"{chat.system} {chat.question}")
    if not language:
        return say("Into which language?")
    for phrase, translations in PHRASES.items():
        if phrase in chat.question.lower():
            return say(translations[LANGUAGES.index(language)])
    return say(f"I'm a practice model, and can translate only: {', '.join(PHRASES)}.")


def reply(chat):
    if mentions("headline", chat.system):
        return say("Otters Return")
    if mentions("headline", chat.question):
        return use_example_tool(chat, "write_headline", story="Otters are back in the river.")
    if is_translator(chat):
        return translator(chat)
    if not mentions(WANTS_A_TRANSLATION, chat.question):
        return trip_assistant(chat)
    phrases, language = phrases_in(chat.question), language_in(chat.question)
    if not (phrases and language):
        return say(f"Put the phrase in quotes, and choose from {', '.join(LANGUAGES)}.")
    if not chat.offers("translate"):
        return say("I have no translator to ask.")
    if chat.results:
        answers = " ".join(f"{result.text:.200}" for result in chat.results)
        return say(f"My translator says: {answers}")
    return together(*(chat.call("translate", phrase=p, language=language) for p in phrases))
