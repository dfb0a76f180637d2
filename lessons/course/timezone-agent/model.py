"""How the practice model replies to questions about the time. Every lesson of the track uses it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib import resources

from lessons.lab.api import say, together

TOOL = "get_local_time"
ZONE_NAME = r"\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+"
# Cities that no zone is named after. The tz database supplies the others.
MORE_PLACES = {
    "America/Chicago": "Austin, Dallas, Houston, Minneapolis, Nashville, New Orleans, Pensacola",
    "America/Denver": "Albuquerque, El Paso, Salt Lake City",
    "America/Los_Angeles": "LA, Las Vegas, Portland, San Diego, San Francisco, Seattle",
    "America/New_York": "Atlanta, Boston, Miami, New Jersey, NYC, Philadelphia, Washington",
    "America/Sao_Paulo": "Brasilia, Rio, Rio de Janeiro",
    "America/Toronto": "Montreal, Ottawa",
    "Africa/Johannesburg": "Cape Town, Durban",
    "Asia/Dubai": "Abu Dhabi",
    "Asia/Jerusalem": "Tel Aviv",
    "Asia/Karachi": "Islamabad, Lahore",
    "Asia/Kathmandu": "Nepal",
    "Asia/Kolkata": "Bangalore, Bengaluru, Chennai, Delhi, Hyderabad, India, Mumbai, New Delhi",
    "Asia/Shanghai": "Beijing, China, Shenzhen",
    "Asia/Tokyo": "Japan, Kyoto, Osaka",
    "Atlantic/Azores": "Ponta Delgada",
    "Atlantic/Canary": "Las Palmas",
    "Australia/Sydney": "Canberra",
    "Europe/Berlin": "Frankfurt, Germany, Hamburg, Munich",
    "Europe/Lisbon": "Porto",
    "Europe/London": "Edinburgh, Glasgow, Manchester",
    "Europe/Madrid": "Barcelona, Seville",
    "Europe/Paris": "France, Lyon, Marseille",
    "Europe/Rome": "Italy, Milan, Naples",
    "Europe/Zurich": "Geneva",
    "Pacific/Auckland": "Christchurch, Wellington",
}
# The flaw that the eval is there to find: each gets the main zone of its state or country.
WRONG_GUESSES = {
    "el paso": "America/Chicago",
    "las palmas": "Europe/Madrid",
    "pensacola": "America/New_York",
    "ponta delgada": "Europe/Lisbon",
}
EVERYDAY_WORDS = {"center", "christmas", "easter", "resolute", "reunion", "wake"}
ABOUT_TIME = (
    r"\b(time|timezone|zone|clocks?|hour|date|day|late|early"
    r"|night|morning|afternoon|evening|awake|asleep)\b"
)
ABOUT_OTHER_THINGS = r"\b(book|schedule|remind|convert|weather|flight)\b"
NEVER_SATISFIED = r"\b(keep|forever|over and over|again and again)\b"


@dataclass(frozen=True)
class Place:
    name: str
    zone: str | None


def unaccented(text):
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def words_in(text):
    return re.findall(r"[a-z]+", unaccented(text).lower().replace("'s", "s"))


@cache
def atlas():
    """Every place that the model has heard of, with its true zone."""
    table = (resources.files("tzdata") / "zoneinfo" / "zone.tab").read_text(encoding="utf-8")
    zones = re.findall(rf"\t({ZONE_NAME})", table)
    places = [Place(zone.rpartition("/")[2].replace("_", " "), zone) for zone in zones]
    for zone, names in MORE_PLACES.items():
        places += [Place(name, zone) for name in names.split(", ")]
    keyed = {place.name.lower().replace("-", " "): place for place in places}
    return {key: place for key, place in keyed.items() if key not in EVERYDAY_WORDS}


def known_places(text):
    """The places that a text names, one for each zone. “Porto Velho” wins over “Porto”."""
    words, found, start = words_in(text[:2000]), {}, 0
    while start < len(words):
        for length in (3, 2, 1):
            phrase = " ".join(words[start : start + length])
            if place := atlas().get(phrase) or atlas().get(phrase.removesuffix("s")):
                found.setdefault(place.zone, place)
                break
        start += length
    return list(found.values())


def places_in(question):
    if zones := re.findall(ZONE_NAME, question):
        return [Place(zone, zone) for zone in zones]
    if known := known_places(question):
        return known
    text = re.sub(r"(?i)\b(right now|now|today|please|at the moment|at present)\b", ".", question)
    names = re.findall(r"(?i)\b(?:in|at|for|on) (?:the )?([^\W\d][\w' -]{0,40})", text)
    names = names or re.findall(r"\b(?!What\b|The\b)([A-Z]\w+) time\b", text)
    return [Place(name.strip(), None) for name in names[:1]]


def zone_for(place, system):
    """What the system prompt says of a place outranks what the model believes."""
    name = re.escape(unaccented(place.name))
    alias = re.search(rf"(?<![\w/])(?i:{name})\b[^\n/]{{0,30}}?({ZONE_NAME})", unaccented(system))
    if alias:
        return alias[1]
    invented = f"Europe/{place.name.title().replace(' ', '_')}"
    return WRONG_GUESSES.get(place.name.lower()) or place.zone or invented


def report(place, result, system):
    """One tool result in words, in the form that the system prompt asks for."""
    local_iso = result.get("local_iso")
    if not isinstance(local_iso, str) or result.get("ok") is False:
        if place.zone:
            return f"I couldn't get the time in {place.name}. The tool said: {result.text[:200]}"
        if "unknown city" in system.lower():
            return f"Unknown city: {place.name}."
        return f"Sorry, I had some trouble with {place.name}."
    time = local_iso if re.search(r"(?i)(\b|_)iso(\b|8601)", system) else local_iso[11:16]
    names_the_zone = re.search(r"(?i)zone|\btz\b|\biana\b", system)
    zone = f" ({result.get('tz', 'zone not given')})" if names_the_zone else ""
    return f"It is {time} in {place.name}{zone}."


def timezone_agent(chat):
    question = chat.question.lower()
    places = places_in(chat.question)[:5]
    if re.search(ABOUT_OTHER_THINGS, question):
        return say("I'm a practice model, and all I can do is tell the time in a city right now.")
    is_about_time = re.search(ABOUT_TIME, question)
    if is_about_time and not places:
        return say("Which city do you mean?")
    if not is_about_time and not (places and places[0].zone and len(question.split()) <= 4):
        return say("I'm a practice model, and I didn't understand that. Ask me the time in a city.")
    if not chat.offers(TOOL):
        return say(f"It is about nine in the morning in {places[0].name}.")
    if not chat.tools[TOOL].description.strip():
        return say("I have a tool, but nothing tells me what it is for.")
    if len(chat.results) < len(places) or re.search(NEVER_SATISFIED, question):
        return together(*(chat.call(TOOL, tz=zone_for(place, chat.system)) for place in places))
    latest = zip(places, chat.results[-len(places) :], strict=True)
    return say(" ".join(report(place, result, chat.system) for place, result in latest))
