import asyncio
import os
import sqlite3
from contextlib import closing
from datetime import date
from enum import Enum
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

CUSTOMER_ID = int(os.environ.get("SHOP_CUSTOMER_ID", "1"))
HERE = os.path.dirname(os.path.realpath(__file__))


class Status(str, Enum):
    pending = "pending"
    shipped = "shipped"
    cancelled = "cancelled"
    returning = "returning"


class Order(BaseModel):
    id: int
    item: str
    total: int
    ordered: date
    status: Status


class Orders(BaseModel):
    count: int
    orders: list[Order]


def sql(statement, *values):
    try:
        with closing(sqlite3.connect(f"file:{HERE}/shop.db?mode=rw", uri=True)) as db, db:
            db.row_factory = sqlite3.Row
            return [Order(**row) for row in db.execute(statement, values)]
    except sqlite3.Error as error:
        raise ToolError("The shop's database is not available. Try again later.") from error


async def find(order_id: Annotated[int, Field(description="The order's number")]) -> Order:
    mine = sql("SELECT * FROM orders WHERE customer_id = ?", CUSTOMER_ID)
    for order in mine:
        if order.id == order_id:
            return order
    raise ToolError(
        f"You have no order {order_id}, but {len(mine)} others. `list_orders` gives them."
    )


async def every(ctx: Context, status: Status | None = None) -> Orders:
    found = [
        o
        for o in sql(
            "SELECT * FROM orders WHERE customer_id = ? ORDER BY ordered DESC", CUSTOMER_ID
        )
        if status in (None, o.status)
    ]
    return Orders(count=len(found), orders=found)


async def send_back(order_id: int) -> Order:
    order = await find(order_id)
    if order.status is not Status.shipped:
        raise ToolError(
            f"{order.status.value.capitalize()} orders cannot be returned, only shipped ones."
        )
    return sql("UPDATE orders SET status = 'returning' WHERE id = ? RETURNING *", order_id)[0]


server = MCPServer(name="shop", instructions="A shop's orders.", log_level="ERROR")
server.add_tool(find, name="lookup_order", description="One order, by its number.")
server.add_tool(every, name="list_orders", description="The customer's orders.")
server.add_tool(send_back, name="start_return", description="Begin sending a shipped order back.")

if __name__ == "__main__":
    asyncio.run(server.run_stdio_async())
