"""Replays the run from its start, and takes each finished step from a journal."""

import json
import sys
import time
import uuid

import httpx2
from shop import ask_model, calls_in, db, payments, run_tool, words_in

db.execute("CREATE TABLE IF NOT EXISTS journal (step TEXT PRIMARY KEY, outcome TEXT)")


def once(step, work):
    if row := db.execute("SELECT outcome FROM journal WHERE step = ?", [json.dumps(step)]).fetchone():
        return json.loads(row[0])
    outcome = work()
    with db:
        db.execute("INSERT INTO journal VALUES (?, ?)", [json.dumps(step), json.dumps(outcome)])
    return outcome


def send_money(key, body):
    for _ in range(4):
        try:
            response = payments.post("/refunds", json=body, headers={"idempotency-key": key})
            if response.status_code < 500:
                return response.json()
        except httpx2.TransportError:
            time.sleep(1)
    raise RuntimeError("The payment is still open.")


def run_call(step, call):
    def pay(order_id, amount, _):
        key = once([*step, "key"], lambda: uuid.uuid4().hex)
        answer = send_money(key, {"order_id": order_id, "amount": amount})
        if "error" in answer:
            return answer
        with db:
            db.execute("INSERT OR IGNORE INTO refunds VALUES (NULL, ?, ?, ?)", [order_id, amount, answer["id"]])
        return {"payment_id": answer["id"], "status": "paid", "amount": amount}

    return once(step, lambda: run_tool(call, pay))


def run_agent(run_id, question):
    history = [{"role": "user", "content": question}]
    for turn in range(5):
        reply = once([run_id, turn], lambda: ask_model(history))
        results = [run_call([run_id, turn, n], call) for n, call in enumerate(calls_in(reply))]
        if not results:
            return words_in(reply)
        history += [reply, {"role": "user", "content": results}]
    return "Sorry, I could not finish that."


question = sys.argv[1] if len(sys.argv) > 1 else "The case is cracked. Refund $20 of order 4."
run_id = sys.argv[2] if len(sys.argv) > 2 else "ticket-1"
print("Starting", run_id)
print("Answer:", run_agent(run_id, question))
