import os
import sqlite3

customer = int(os.getenv("SHOP_CUSTOMER_ID", 1))
db = sqlite3.connect(os.path.join(os.path.dirname(__file__), "shop.db"), check_same_thread=False)


def orders():
    sql = "SELECT id, item, ordered, status FROM orders WHERE customer_id = ?"
    return {row[0]: row for row in db.execute(sql, [customer])}


def mark_returning(number):
    with db:
        db.execute("UPDATE orders SET status = 'returning' WHERE id = ?", [number])
