"""The ticket system of the shop's staff."""

from lessons.lab.api import Response


def answer(request, state):
    if (request.method, request.path.rstrip("/")) != ("POST", "/tickets"):
        return None
    if state.get("trouble") == "down":
        return Response({"error": f"No connection to {state['host']}."}, status=503)
    if state.get("trouble") == "slow":
        return Response({"error": "Timed out."}, status=504, seconds=900)
    match request.json:
        case {"customer_id": int(customer_id), "summary": str(summary)} if summary.strip():
            tickets = state.setdefault("tickets", [])
            number = f"T-{state.get('first', 1001) + len(tickets)}"
            tickets.append({"ticket": number, "customer_id": customer_id, "summary": summary})
            return Response({"ticket": number}, status=201)
    needed = "Send JSON with `customer_id`, a number, and `summary`, a text that is not empty."
    return Response({"error": needed}, status=422)
