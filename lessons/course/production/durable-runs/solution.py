import json
import sys

import shop

MAX_REPLIES = 5
SORRY = "Sorry, I could not finish that."


def load(run_id):
    """The messages that this run has saved, in order."""
    rows = shop.db.execute(
        "SELECT message FROM messages WHERE run_id = ? ORDER BY number", (run_id,)
    )
    return [json.loads(row["message"]) for row in rows]


def add(run_id, messages, message):
    """Save a message, and put it at the end of `messages`."""
    shop.db.execute(
        "INSERT INTO messages (run_id, number, message) VALUES (?, ?, ?)",
        (run_id, len(messages), json.dumps(message)),
    )
    shop.db.commit()
    messages.append(message)


def pay(order_id, amount, call_id):
    """Pay and record one refund. It is safe to repeat with the same `call_id`."""
    response = shop.payments.post(
        "/refunds",
        json={"order_id": order_id, "amount": amount},
        headers={"Idempotency-Key": call_id},
    )
    if response.status_code == 422:
        return response.json()
    payment_id = response.raise_for_status().json()["id"]
    shop.db.execute(
        "INSERT INTO refunds (order_id, amount, payment_id) VALUES (?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        (order_id, amount, payment_id),
    )
    shop.db.commit()
    return {"status": "paid", "payment_id": payment_id}


def run_agent(run_id, question):
    """Carry the run on from its last saved message, and return its answer."""
    messages = load(run_id)
    if not messages:
        add(run_id, messages, {"role": "user", "content": question})
    while True:
        last = messages[-1]
        if last["role"] == "user":
            if sum(message["role"] == "assistant" for message in messages) >= MAX_REPLIES:
                return SORRY
            add(run_id, messages, shop.ask_model(messages))
        elif calls := shop.calls_in(last):
            results = [shop.run_tool(call, pay) for call in calls]
            add(run_id, messages, {"role": "user", "content": results})
        else:
            return shop.words_in(last)


question = sys.argv[1] if len(sys.argv) > 1 else "The case is cracked. Refund $20 of order 4."
run_id = sys.argv[2] if len(sys.argv) > 2 else "ticket-1"
print("Starting", run_id)
print("Answer:", run_agent(run_id, question))
