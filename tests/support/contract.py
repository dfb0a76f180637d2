NINE_LINES = """\
Tool: lookup_order {'order_id': 4} -> {'id': 4, 'ordered': '2026-04-18', 'status': 'shipped'}
Tool: start_return {'order_id': 4} -> {'id': 4, 'ordered': '2026-04-18', 'status': 'returning'}
Answer: Done: I've started the return for order 4. Its status is now returning.
Model calls: 3
Tools sent: lookup_order, start_return
start_return has a description: yes
Order 4 in shop.db: returning
The check asks start_return for order 6, which was cancelled: \
{'id': 6, 'ordered': '2026-05-21', 'status': 'cancelled'}
Order 6 in shop.db: cancelled
"""
