"""What the table takes from WordNet 3.0: base forms, synonyms, definitions and examples."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}
_PARTS_BY_NUMBER = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}


@dataclass(frozen=True)
class Sense:
    words: tuple[str, ...]
    definition: str
    examples: tuple[str, ...]
    is_name: bool

    @property
    def entry(self) -> str:
        return f"{', '.join(self.words[:3])}: {self.definition}"


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.senses: list[Sense] = []
        self._senses: dict[tuple[str, str], list[Sense]] = {}
        self._irregular: dict[tuple[str, str], list[str]] = {}
        self._uses: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        for part in _ENDINGS:
            senses = {line[:8]: _sense(line) for line in _lines(folder / f"data.{part}")}
            self.senses += senses.values()
            for word, _, count, *rest in map(str.split, _lines(folder / f"index.{part}")):
                self._senses[_plain(word), part] = [senses[key] for key in rest[-int(count) :]]
            for form, *bases in map(str.split, _lines(folder / f"{part}.exc")):
                self._irregular[form, part] = bases
        for key, number, uses in map(str.split, _lines(folder / "cntlist.rev")):
            word, kind = key.split("%")
            self._uses[_plain(word), _PARTS_BY_NUMBER[kind[0]]][int(number) - 1] = int(uses)

    def bases(self, form: str) -> list[tuple[str, str]]:
        """Each word of which this may be a form, with its part of speech."""
        found = []
        for part, endings in _ENDINGS.items():
            words = [form, *self._irregular.get((form, part), ())]
            for ending, plain in (pair.split(":") for pair in endings.split()):
                if form.endswith(ending) and len(form) - len(ending) + len(plain) > 2:
                    words.append(form.removesuffix(ending) + plain)
            found += [(word, part) for word in dict.fromkeys(words) if (word, part) in self._senses]
        return found

    def base(self, form: str) -> str:
        """The word of which this is most often a form."""
        bases = self.bases(form) or [(form, "")]
        return max(bases, key=lambda base: self._uses[base].total())[0]

    def is_headword(self, form: str) -> bool:
        return any((form, part) in self._senses for part in _ENDINGS)

    def is_plain(self, form: str) -> bool:
        """Whether it has a sense that is not a name."""
        return any(not sense.is_name for sense, _ in self.meanings(form))

    def meanings(self, form: str) -> list[tuple[Sense, float]]:
        """Its senses, the commonest first, each with a measure of how common it is."""
        found = [
            (sense, self._uses[base][number] + 1 / (1 + number) ** 2)
            for base in self.bases(form)
            for number, sense in enumerate(self._senses[base])
        ]
        return sorted(found, key=lambda pair: (pair[0].is_name, -pair[1]))


def _lines(path: Path) -> list[str]:
    """All but the licence, which is indented."""
    return [line for line in path.read_text().splitlines() if not line.startswith(" ")]


def _plain(word: str) -> str:
    return word.partition("(")[0].replace("_", " ").lower()


def _sense(line: str) -> Sense:
    head, gloss = line.split(" | ", 1)
    _, _, _, count, *rest = head.split()
    words = rest[: 2 * int(count, 16) : 2]
    return Sense(
        words=tuple(map(_plain, words)),
        definition=gloss.partition('"')[0].strip(" ;"),
        examples=tuple(re.findall(r'"([^"]+)"', gloss)),
        is_name=words[0][0].isupper(),
    )
