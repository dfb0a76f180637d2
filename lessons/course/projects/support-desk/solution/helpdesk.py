"""The hand-over to a person."""

import os

import httpx2
from shop import Refused

TICKETS_URL = f"{os.getenv('HELPDESK_URL', '')}/tickets"


def open_ticket(chat, summary):
    if not chat.ticket:
        ticket = {"customer_id": chat.customer_id, "summary": summary}
        try:
            response = httpx2.post(TICKETS_URL, json=ticket, timeout=10)
            chat.ticket = response.raise_for_status().json()["ticket"]
        except httpx2.HTTPError as error:
            raise Refused("The help desk cannot be reached, so no ticket was opened.") from error
    return chat.ticket
