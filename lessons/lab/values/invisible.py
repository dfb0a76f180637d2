"""Characters that a paste brings in and the eye cannot tell from the right ones."""

import unicodedata
from itertools import zip_longest

_QUOTES = "\u2018\u2019\u201c\u201d\u201e\u00b4"
_DASHES = "\u2010\u2011\u2013\u2014\u2212"
_PLAIN = str.maketrans(_QUOTES + _DASHES, "''\"\"\"'-----")


def is_impostor(character: str) -> bool:
    odd_space = character != " " and unicodedata.category(character) in ("Zs", "Cf")
    return odd_space or character in _QUOTES + _DASHES


def name(character: str) -> str:
    if not character:
        return "nothing"
    if not is_impostor(character):
        return {" ": "a space", "\n": "a line break", "\t": "a tab"}.get(character, repr(character))
    if character in _QUOTES:
        kind = f"a curly quote {character}"
    elif character in _DASHES:
        kind = f"a typographic dash {character}"
    elif unicodedata.category(character) == "Cf":
        kind = "a zero-width character"
    else:
        kind = "a no-break space" if character in "\u00a0\u202f" else "an unusual space"
    return f"{kind} (U+{ord(character):04X})"


def looks_like(one: str, other: str) -> bool:
    return _skeleton(one) == _skeleton(other)


def difference(seen: object, expected: object) -> str:
    """Where two texts that look alike first differ. Empty for any other pair."""
    if isinstance(seen, str) and isinstance(expected, str) and looks_like(seen, expected):
        for place, (got, wanted) in enumerate(zip_longest(seen, expected, fillvalue=""), 1):
            if got != wanted:
                return (
                    f"They look alike, but character {place} is {name(got)} "
                    f"where {name(wanted)} belongs."
                )
    return ""


def _skeleton(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text.translate(_PLAIN)).casefold()
    return "".join(c for c in folded if not (c.isspace() or is_impostor(c)))
