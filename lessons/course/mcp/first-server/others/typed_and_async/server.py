import sys
from enum import Enum
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

import store

Number = Annotated[int, Field(gt=0, description="The order's number.")]
Status = Enum("Status", {name: name for name in "pending shipped cancelled returning".split()})
server = MCPServer("orders", log_level="CRITICAL")


class Order(BaseModel):
    id: int
    item: str
    ordered: str
    status: str


async def find(order_id: Number) -> Order:
    row = store.orders().get(order_id)
    if row is None:
        raise ToolError(f"#{order_id} is unknown; see list_orders.")
    return Order(**dict(zip(Order.model_fields, row)))


async def list_orders(status: Status | None = None) -> str:
    rows = [row for row in store.orders().values() if not status or row[3] == status.value]
    return "\n".join(" | ".join(map(str, row)) for row in rows) or "No orders."


async def start_return(order_id: Number) -> Order:
    order = await find(order_id)
    if order.status != "shipped":
        raise ToolError(f"It is {order.status}.")
    print("returning", order_id, file=sys.stderr)
    store.mark_returning(order_id)
    return await find(order_id)


server.add_tool(find, name="lookup_order", description="One order.")
server.add_tool(list_orders, description="The customer's orders.")
server.add_tool(start_return, description="Send an order back.")

if __name__ == "__main__":
    server.run(transport="stdio")
