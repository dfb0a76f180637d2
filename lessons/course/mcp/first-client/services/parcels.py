from track.remote import serve_script, takes

from lessons.lab.api import Tool, ToolError, serve_mcp

TOOLS = [
    Tool("find_depot", "Find the carrier's depot in a town.", takes(town="string")),
    Tool("quote_postage", "Give the postage for a parcel, in dollars.", takes(grams="integer")),
    Tool("track_parcel", "Say where the parcel for an order is.", takes(order_id="integer")),
]
PARCELS = {"1": "delivered", "2": "out for delivery", "4": "at the Leeds depot"}


def call(name, arguments):
    if name == "find_depot":
        return f"The depot in {arguments['town']} is at 1 Station Road."
    if name == "quote_postage":
        if not isinstance(arguments["grams"], int):
            raise ToolError("Give the weight as a whole number of grams.")
        return {"dollars": 4 + arguments["grams"] // 1000}
    if not (place := PARCELS.get(str(arguments["order_id"]))):
        raise ToolError(f"We have no parcel for order {arguments['order_id']}.")
    return {"parcel": place}


def answer(request, state):
    return serve_script(request, state) or serve_mcp(request, "parcels", TOOLS, call, page_size=2)
