import logging
import math
import time
from collections import defaultdict
from typing import Annotated

import accounts
import agent
import anthropic
import callers
from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

MAX_MESSAGES = 3
WINDOW_SECONDS = 60

app = FastAPI()
# A chat is a customer's id and a chat's id together.
histories = {}
busy = set()
accepted_at = defaultdict(list)


class Body(BaseModel):
    message: str = Field(min_length=1, max_length=500)


async def signed_in(authorization: Annotated[str, Header()] = ""):
    customer_id = accounts.customer_for(authorization.removeprefix("Bearer "))
    if customer_id is None:
        raise HTTPException(401, "Please sign in.")
    return customer_id


def count_message(customer_id):
    now = time.monotonic()
    recent = [at for at in accepted_at[customer_id] if at > now - WINDOW_SECONDS]
    if len(recent) >= MAX_MESSAGES:
        wait = math.ceil(recent[0] + WINDOW_SECONDS - now)
        raise HTTPException(429, "Too many messages.", headers={"Retry-After": str(wait)})
    accepted_at[customer_id] = [*recent, now]


async def admit(chat_id: str, body: Body, customer_id: Annotated[int, Depends(signed_in)]):
    """Holds the chat until the response has ended, however it ends."""
    chat = (customer_id, chat_id)
    if chat in busy:
        raise HTTPException(409, "A reply is still on its way.")
    count_message(customer_id)
    busy.add(chat)
    try:
        yield chat, body.message
    finally:
        busy.remove(chat)


@app.post("/chats/{chat_id}/messages", response_class=EventSourceResponse)
async def send_message(admitted: Annotated[tuple, Depends(admit)]):
    chat, message = admitted
    customer_id, _ = chat
    messages = [*histories.get(chat, []), {"role": "user", "content": message}]
    try:
        async for piece in agent.stream_reply(customer_id, messages):
            yield {"text": piece}
    except anthropic.APIError as error:
        logging.warning("The provider failed: %s", type(error).__name__)
        yield {"error": "The reply was interrupted. Please try again."}
    else:
        histories[chat] = messages
        yield {"done": True}


if __name__ == "__main__":
    callers.demo(app)
