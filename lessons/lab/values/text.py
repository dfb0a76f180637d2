"""Text that a report can hold."""

from typing import Annotated

from pydantic import AfterValidator


def _without_nul(text: str) -> str:
    return text.replace("\0", "\N{SYMBOL FOR NULL}")


# PostgreSQL cannot store a NUL.
Text = Annotated[str, AfterValidator(_without_nul)]
