import sys
from typing import Annotated

import pydantic
from pydantic_ai import Agent, NativeOutput


class TripPlan(pydantic.BaseModel):
    """A short trip."""

    sights: list[str]
    days: Annotated[int, pydantic.Field(gt=0, lt=15)]
    city: str = pydantic.Field(description="Where to go")
    note: str = ""


def main():
    text = sys.argv[1] if len(sys.argv) > 1 else "A weekend in Lyon, please."
    plan = Agent("openai:gpt-5.4-mini").run_sync(text, output_type=NativeOutput(TripPlan)).output
    print(f"City: {plan.city}\nSights: {plan.sights}\nBudget: {120 * plan.days} euros")


if __name__ == "__main__":
    main()
