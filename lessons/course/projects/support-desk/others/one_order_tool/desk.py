import json
import os
import sqlite3
import urllib.request

db = sqlite3.connect("shop.db", isolation_level=None)


def shape(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def tool(name, description, /, **properties):
    return {
        "type": "function",
        "name": name,
        "description": description,
        "parameters": shape(**properties),
        "strict": True,
    }


TEXT = {"type": "string"}
TOOLS = [
    tool(
        "manage",
        "Do something with a purchase.",
        op={"type": "string", "enum": ["status", "rma", "reimburse"]},
        userId={"type": "integer"},
        ref=TEXT,
        note={"type": ["string", "null"]},
    ),
    tool("list_articles", "The names of the help pages."),
    tool("read_article", "The text of one help page.", name=TEXT),
    tool("get_help", "Pass the conversation to a human.", case=shape(details=TEXT)),
]


class Desk:
    def __init__(self, customer):
        self.customer, self.last_response, self.ticket = customer, None, None

    def manage(self, op, userId, ref, note):
        if userId != self.customer:
            return {"ok": False, "why": "Not this customer's."}
        db.execute("BEGIN IMMEDIATE")
        try:
            return self.act(op, int(ref))
        finally:
            db.execute("COMMIT")

    def act(self, op, id):
        sql = "SELECT total, status, final_sale FROM orders WHERE id = ? AND customer_id = ?"
        order = db.execute(sql, (id, self.customer)).fetchone()
        if not order:
            return {"ok": False, "why": "Not found."}
        total, status, is_final = order
        if op == "status":
            return {"status": "ok", "order": (id, total, status)}
        if op == "rma" and status == "shipped" and not is_final:
            db.execute("UPDATE orders SET status = 'returning' WHERE id = ?", [id])
            return {"ok": True}
        if op == "reimburse" and status in ("shipped", "returning") and not is_final:
            row = db.execute("SELECT status FROM refunds WHERE order_id = ?", [id]).fetchone()
            state = row[0] if row else "paid" if total <= 100 else "waiting"
            if not row:
                db.execute("INSERT INTO refunds VALUES (NULL, ?, ?, ?)", (id, total, state))
            return {"paid": state == "paid", "waiting": state == "waiting"}
        return {"ok": False, "why": "Not allowed."}

    def list_articles(self):
        return sorted(name.removesuffix(".md") for name in os.listdir("policies"))

    def read_article(self, name):
        if name not in self.list_articles():
            return "No such page."
        with open(f"policies/{name}.md") as page:
            return " ".join(page.read().split())

    def get_help(self, case):
        body = json.dumps({"customer_id": self.customer, "summary": case["details"]}).encode()
        try:
            if self.ticket is None:
                url = os.environ["HELPDESK_URL"] + "/tickets"
                with urllib.request.urlopen(url, body, timeout=20) as answer:
                    self.ticket = json.load(answer)["ticket"]
        except OSError:
            return "The staff cannot be reached."
        return f"Ticket {self.ticket} is open."
