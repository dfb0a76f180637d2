"""The support agent's instructions and its tools."""

import json
import sqlite3
from contextlib import closing

CUSTOMER_ID = 1  # A real shop takes this from its login.
VOUCHER_DOLLARS = 5
SYSTEM = "You are a shop's support agent. Use your tools, and never guess."
ONE_ORDER = {
    "type": "object",
    "properties": {"order_id": {"type": "integer"}},
    "required": ["order_id"],
}
TOOLS = [
    {
        "name": "lookup_order",
        "description": "Look up one order by its number. Gives its item and its status.",
        "input_schema": ONE_ORDER,
    },
    {
        "name": "send_voucher",
        "description": "Send a small voucher as an apology for one problem with an order.",
        "input_schema": ONE_ORDER,
    },
]


def lookup_order(db, order_id):
    row = db.execute(
        "SELECT id, item, status FROM orders WHERE id = ? AND customer_id = ?",
        (order_id, CUSTOMER_ID),
    ).fetchone()
    return dict(row) if row else {"error": f"There is no order {order_id}."}


def send_voucher(db, order_id):
    """An order can have several problems, and so several vouchers, up to its price."""
    added = db.execute(
        "INSERT INTO vouchers (order_id, amount) SELECT id, :amount FROM orders "
        "WHERE id = :order AND customer_id = :customer AND total >= :amount + "
        "(SELECT total(amount) FROM vouchers WHERE order_id = :order)",
        {"order": order_id, "customer": CUSTOMER_ID, "amount": VOUCHER_DOLLARS},
    )
    if not added.rowcount:
        return {"error": f"Order {order_id} cannot have a voucher."}
    return {"voucher": added.lastrowid, "amount": VOUCHER_DOLLARS}


FUNCTIONS = {"lookup_order": lookup_order, "send_voucher": send_voucher}


def run_tool(call):
    """Takes a `tool_use` block, and returns its `tool_result` block."""
    try:
        with closing(sqlite3.connect("shop.db")) as db, db:
            db.row_factory = sqlite3.Row
            result = FUNCTIONS[call["name"]](db, **call["input"])
    except (KeyError, TypeError, OverflowError, sqlite3.Error):
        result = {"error": "That call failed. Check the tool's name and its arguments."}
    print("Tool:", call["name"], call["input"], "->", json.dumps(result))
    return {"type": "tool_result", "tool_use_id": call["id"], "content": json.dumps(result)}
