from track.order_replies import report_orders


def reply(chat):
    return report_orders(chat)
