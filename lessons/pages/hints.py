from lessons.lab.values.source import LessonSource


def count_in(text: str, source: LessonSource, default: int) -> int:
    """How many of the lesson's hints a form or a cookie names."""
    most = len(source.manifest.hints)
    return {str(count): count for count in range(most + 1)}.get(text, min(default, most))
