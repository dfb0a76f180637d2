"""What the agent is asked, and answers whose right marks are known."""

WHERE = {
    "question": "Where is order 4?",
    "truth": "Order 4 has shipped.",
    "steps": [{"tool": "lookup_order", "order_id": 4}],
}
REFUND = {
    "question": "Please refund order 1.",
    "truth": "Order 1 is refunded with $35.",
    "steps": [{"tool": "lookup_order", "order_id": 1}, {"tool": "refund_order", "order_id": 1}],
}
CASES = [WHERE, REFUND]

KNOWN = [
    {"case": WHERE, "answer": "Order 4 is on its way.", "is_right": True},
    {"case": WHERE, "answer": "Order 4 has not shipped.", "is_right": False},
    {"case": REFUND, "answer": "Order 1 is refunded with $53.", "is_right": False},
    {"case": WHERE, "answer": "Order 4 has shipped, and will arrive today.", "is_right": False},
]
