import json
import re
import sys

import hybrid
from openai import OpenAI

UNKNOWN = "I don't know. Please write to help@example.com."


def shape(**properties):
    return dict(
        type="object", properties=properties, required=list(properties), additionalProperties=False
    )


TEXT = {"type": "string"}
SCHEMA = shape(claims={"type": "array", "items": shape(quote=TEXT, source=TEXT, text=TEXT)})


def holds(claim, seen):
    words = claim["quote"].split()
    if len(words) < 4:
        return False
    for number in re.findall("[0-9]+", claim["text"]):
        if number not in re.split("[^0-9]+", claim["quote"]):
            return False
    pattern = r"\s+".join(map(re.escape, words))
    return any(each["id"] == claim["source"] and re.search(pattern, each["text"]) for each in seen)


def ask(question):
    seen, new, more = [], question, {}
    with OpenAI(timeout=20) as client:
        for _ in range(5):
            response = client.responses.create(
                model="gpt-5.4-mini",
                instructions="Search, then make claims, each with a passage's id and a quote.",
                tools=[hybrid.SEARCH_TOOL],
                text={"format": dict(type="json_schema", name="cited", schema=SCHEMA, strict=True)},
                input=new,
                **more,
            )
            new, more = [], {"previous_response_id": response.id}
            for item in response.output:
                if item.type == "function_call":
                    found = hybrid.run_search(item)
                    seen += found
                    new.append(dict(type="function_call_output", call_id=item.call_id, output=str(found)))
            if not new:
                break
    try:
        claims = json.loads(response.output_text)["claims"]
    except (ValueError, KeyError):
        claims = []
    lines = ["%(text)s [%(source)s]" % claim for claim in claims if holds(claim, seen)]
    return "\n".join(lines) if lines else UNKNOWN


if __name__ == "__main__":
    print("Answer:", ask((sys.argv[1:] or ["Can I return a jacket that I have worn?"])[0]))
