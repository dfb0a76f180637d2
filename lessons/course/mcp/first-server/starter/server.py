"""The shop's MCP server."""

import logging
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

logging.basicConfig(level=logging.WARNING)

# Who is signed in. Whoever starts the server sets this, and the model cannot.
CUSTOMER_ID = int(os.environ.get("SHOP_CUSTOMER_ID", "1"))
# TODO 5: find shop.db beside this file, whatever the working folder.
DATABASE = "shop.db"

server = MCPServer("shop")


def query(sql, *values):
    """Run one statement, commit, and return its rows as dictionaries."""
    # Tools run in worker threads, which cannot share a connection.
    with closing(sqlite3.connect(DATABASE)) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


# TODO 1: make this a tool of the server, with a type hint and a docstring.
def lookup_order(order_id):
    orders = query(
        "SELECT id, item, ordered, status FROM orders WHERE id = ? AND customer_id = ?",
        order_id,
        CUSTOMER_ID,
    )
    # TODO 3: if there is no such order, raise a ToolError that says what to try next.
    return orders[0]


# TODO 2: write the tool list_orders, whose status is optional.


# TODO 4: write the tool start_return.


# TODO 5: serve stdio when this file is run as a command.
