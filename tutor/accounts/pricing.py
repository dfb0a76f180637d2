"""What a model's tokens cost."""

from dataclasses import astuple, dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Tokens:
    """`read` includes those that came from the provider's cache, and those that went into it."""

    read: int = 0
    written: int = 0
    from_cache: int = 0
    into_cache: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def published_cost(model: str, tokens: Tokens) -> Decimal | None:
    """In US dollars. None if the model's price is not known."""
    import genai_prices  # Its tables take a while to load, and most commands never need them.

    provider, _, name = model.removeprefix("gateway/").partition(":")
    usage = genai_prices.Usage(
        input_tokens=max(tokens.read, tokens.from_cache + tokens.into_cache),
        output_tokens=tokens.written,
        cache_read_tokens=tokens.from_cache,
        cache_write_tokens=tokens.into_cache,
    )
    try:
        return genai_prices.calc_price(usage, name, provider_id=provider.split("-")[0]).total_price
    except LookupError:
        return None
