"""What goes into a report. Nothing here takes the model's word."""

import re


def plain(text):
    return " ".join(text.lower().split())


def is_in(part, whole):
    """As whole words and numbers, so that "12 metres" is not in "412 metres" or "4.12 metres"."""
    pattern = rf"(?<!\w)(?<!\d[.,]){re.escape(plain(part))}(?!\w)(?![.,]\d)"
    return plain(part) and re.search(pattern, plain(whole))


def holds(finding, texts):
    text = texts.get((finding.source, finding.document), "")
    return is_in(finding.quote, text) and is_in(finding.value, finding.quote)


def write_report(findings, sources):
    """`findings` is None if the model never gave any."""
    kept = [each for each in findings or [] if holds(each, sources.texts)]
    values = {}
    for each in kept:
        values.setdefault(plain(each.topic), set()).add(plain(each.value))
    return {
        "findings": [each.model_dump() for each in kept],
        "conflicts": [topic for topic in values if len(values[topic]) > 1],
        "unavailable": sorted(sources.unavailable),
        "complete": findings is not None and not sources.unavailable and not sources.ran_out,
    }
