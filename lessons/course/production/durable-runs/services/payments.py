import math

from lessons.lab.api import Response

SECONDS = 0.4
CHARGED = {"1": 35, "2": 48, "3": 72, "4": 120, "5": 9, "6": 85, "7": 240}


def answer(request, state):
    if request.method != "POST" or request.path != "/refunds":
        return None
    body = request.json if isinstance(request.json, dict) else {}
    order_id, amount = body.get("order_id"), body.get("amount")
    if type(order_id) is not int or type(amount) is not int or amount < 1:
        return Response({"error": "Send an order_id and an amount, as whole numbers."}, status=422)
    paid, key = state.setdefault("paid", []), request.headers.get("idempotency-key")
    payment = next((each for each in paid if key and each["key"] == key), None)
    if payment and (payment["order_id"], payment["amount"]) != (order_id, amount):
        return Response({"error": "That key was used for another refund."}, status=422)
    if not payment:
        refunded = sum(each["amount"] for each in paid if each["order_id"] == order_id)
        if refunded + amount > (CHARGED | state.get("charged", {})).get(str(order_id), 0):
            return Response({"error": "That is more than is left to refund."}, status=422)
        payment = {"id": f"pay_{len(paid) + 1}", "order_id": order_id, "amount": amount, "key": key}
        paid.append(payment)
    # Trouble on the way back: the money has moved, and the caller cannot know.
    trouble = state["troubles"].pop(0) if state.get("troubles") else None
    if trouble == "silence":
        return Response(seconds=math.inf)
    if trouble:
        return Response({"error": "Something broke."}, status=trouble, seconds=SECONDS)
    return Response({"id": payment["id"]}, seconds=SECONDS)
