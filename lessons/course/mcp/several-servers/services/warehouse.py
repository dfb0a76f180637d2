from track.remote import takes

from lessons.lab.api import Tool, ToolError, serve_mcp

STOCK = {"kettle": 12, "headphones": 0, "desk lamp": 3, "notebook": 140, "office chair": 2}
TOOLS = [
    Tool("stock_level", "Say how many of an item are in stock.", takes(item="string")),
    *(
        Tool(f"{verb}_{thing}", f"{verb.title()} a {thing} of the warehouse.", takes(id="integer"))
        for thing in ("shelf", "pallet", "supplier", "shift", "invoice", "forklift", "delivery")
        for verb in ("get", "create", "update", "archive", "delete")
    ),
]


def call(name, arguments):
    if name != "stock_level":
        return "Done."
    if (count := STOCK.get(str(arguments["item"]).lower())) is None:
        raise ToolError(f"The warehouse keeps only these: {', '.join(STOCK)}.")
    return {"in_stock": count}


def answer(request, state):
    return serve_mcp(request, "warehouse", TOOLS, call, seconds=0.75)
