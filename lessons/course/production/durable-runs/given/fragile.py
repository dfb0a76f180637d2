"""The agent as it was. It is right, so long as nothing interrupts it."""

import shop


def pay(order_id, amount, call_id):
    response = shop.payments.post("/refunds", json={"order_id": order_id, "amount": amount})
    if response.status_code == 422:
        return response.json()
    payment_id = response.raise_for_status().json()["id"]
    shop.db.execute(
        "INSERT INTO refunds (order_id, amount, payment_id) VALUES (?, ?, ?)",
        (order_id, amount, payment_id),
    )
    shop.db.commit()
    return {"status": "paid", "payment_id": payment_id}


def run_agent(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(5):
        reply = shop.ask_model(messages)
        if not shop.calls_in(reply):
            return shop.words_in(reply)
        results = [shop.run_tool(call, pay) for call in shop.calls_in(reply)]
        messages += [reply, {"role": "user", "content": results}]
    return "Sorry, I could not finish that."
