"""A first attempt, which works for one polite caller."""

import accounts
import agent
from fastapi import FastAPI, Request
from fastapi.sse import EventSourceResponse

app = FastAPI()
messages = []


@app.post("/chats/{chat_id}/messages", response_class=EventSourceResponse)
async def send_message(body: dict, request: Request):
    token = request.headers.get("authorization", "").removeprefix("Bearer ")
    messages.append({"role": "user", "content": body["message"]})
    pieces = [piece async for piece in agent.stream_reply(accounts.customer_for(token), messages)]
    yield {"text": "".join(pieces)}
    yield {"done": True}
