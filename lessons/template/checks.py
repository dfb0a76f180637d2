from lessons.lab.api import check, expect, expect_equal


@check
def asks_the_model(lab):
    """The agent uses `get_weather`"""
    expect(
        lab.program.uses_of("get_weather"),
        "The model never asked for `get_weather`.",
        hint="Keep the starter's agent, its tool and its question.",
    )


@check
def knows_each_city(lab):
    """Each city gets its own sky"""
    for city, sky in {"Oslo": "snowy", "Lima": "cloudy", "Cairo": "clear"}.items():
        result = lab.program.call("get_weather", city)
        seen = result.get("sky") if isinstance(result, dict) else None
        expect_equal(seen, sky, f"The sky for {city}", at="get_weather")


@check
def admits_an_unknown_city(lab):
    """An unknown city gets an error"""
    result = lab.program.call("get_weather", "Atlantis")
    expect(
        isinstance(result, dict) and "error" in result,
        f"For Atlantis, `get_weather` returned {result!r}, which has no error.",
        hint="What should the model be told when there is no report?",
        at="get_weather",
    )
