from track.remote import serve_script, takes

from lessons.lab.api import Tool, ToolError, serve_mcp

TOOLS = [
    Tool("lookup_order", "Say where the parcel for an order is.", takes(order_id="integer")),
    Tool("find_depot", "Find the carrier's depot in a town.", takes(town="string")),
]
PARCELS = {"1": "delivered", "2": "out for delivery", "4": "at the Leeds depot"}


def call(name, arguments):
    if name == "find_depot":
        return f"The depot in {arguments['town']} is at 1 Station Road."
    if not (place := PARCELS.get(str(arguments["order_id"]))):
        raise ToolError(f"We have no parcel for order {arguments['order_id']}.")
    return {"parcel": place}


def answer(request, state):
    return serve_script(request, state) or serve_mcp(request, "parcels", TOOLS, call, seconds=0.5)
