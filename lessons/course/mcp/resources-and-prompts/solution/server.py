"""The shop's MCP server."""

import logging
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError

logging.basicConfig(level=logging.WARNING)

# Who is signed in. Whoever starts the server sets this, and the model cannot.
CUSTOMER_ID = int(os.environ.get("SHOP_CUSTOMER_ID", "1"))
DATABASE = Path(__file__).with_name("shop.db")
POLICY = Path(__file__).with_name("policy.md")

server = MCPServer("shop")


def query(sql, *values):
    """Run one statement, commit, and return its rows as dictionaries."""
    # Tools run in worker threads, which cannot share a connection.
    with closing(sqlite3.connect(DATABASE)) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


@server.tool()
def lookup_order(order_id: int) -> dict:
    """Look up one of the customer's orders by its number. Gives its item, date and status."""
    orders = query(
        "SELECT id, item, ordered, status FROM orders WHERE id = ? AND customer_id = ?",
        order_id,
        CUSTOMER_ID,
    )
    if not orders:
        raise ToolError(f"There is no order {order_id}. Call list_orders to find the right number.")
    return orders[0]


@server.tool()
def list_orders(
    status: Literal["pending", "shipped", "cancelled", "returning"] | None = None,
) -> list[dict]:
    """List the customer's orders: all of them, or those with one status."""
    orders = query(
        "SELECT id, item, ordered, status FROM orders WHERE customer_id = ?", CUSTOMER_ID
    )
    return [order for order in orders if status is None or order["status"] == status]


@server.tool()
def start_return(order_id: int) -> dict:
    """Start the return of a shipped order, when the customer asks to send it back."""
    changed = query(
        "UPDATE orders SET status = 'returning' "
        "WHERE id = ? AND customer_id = ? AND status = 'shipped' RETURNING id",
        order_id,
        CUSTOMER_ID,
    )
    order = lookup_order(order_id)
    if not changed:
        raise ToolError(
            f"Order {order_id} is {order['status']}. Only a shipped order can be returned."
        )
    return order


@server.resource("shop://policy", mime_type="text/markdown")
def policy() -> str:
    """The shop's rules for returns."""
    return POLICY.read_text(encoding="utf-8")


@server.resource("shop://orders/{order_id}", mime_type="application/json")
def order_details(order_id: int) -> dict:
    """One of the customer's orders."""
    try:
        return lookup_order(order_id)
    except ToolError:
        raise ResourceNotFoundError(f"There is no order {order_id}.") from None


@server.prompt()
def return_request(order_id: int, reason: str = "") -> str:
    """Ask whether an order can be returned, and what that costs."""
    return (
        f"I would like to return order {order_id}. Does the policy allow that, and what would "
        f"the postage cost? My reason: {reason or 'none given'}"
    )


if __name__ == "__main__":
    server.run()
