import asyncio
import copy
import json
import time
from collections import deque
from contextlib import aclosing, asynccontextmanager

import callers
from accounts import customer_for
from agent import stream_reply
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse


class Customer:
    def __init__(self):
        self.times = deque(maxlen=3)
        self.chats = {}


@asynccontextmanager
async def lifespan(app):
    yield {"customers": {}}


app = FastAPI(lifespan=lifespan)


def event(**data):
    return f"data:{json.dumps(data, ensure_ascii=False)}\r\n\r\n"


@app.post("/chats/{name}/messages")
async def post(name: str, request: Request):
    who = customer_for(request.headers.get("Authorization", " ").split(" ", 1)[-1])
    if not who:
        return JSONResponse({}, 401)
    text = (await request.json()).get("message")
    if not isinstance(text, str) or not 0 < len(text) <= 500:
        return JSONResponse({}, 422)
    customer = request.state.customers.setdefault(who, Customer())
    history, lock = customer.chats.setdefault(name, ([], asyncio.Lock()))
    if len(customer.times) == 3 and (left := customer.times[0] + 60 - time.time()) > 0:
        return JSONResponse({}, 429, {"retry-after": f"{int(left) + 1}"})
    if lock.locked():
        return JSONResponse({}, 409)
    await lock.acquire()
    customer.times.append(time.time())

    async def events():
        before = copy.deepcopy(history)
        history.append({"role": "user", "content": [{"type": "text", "text": text}]})
        try:
            yield ": hello\n\n"
            async with aclosing(stream_reply(who, history)) as pieces:
                async for piece in pieces:
                    yield event(text=piece)
            before = list(history)
            yield event(done=True)
        except Exception:
            yield event(error="Something went wrong.")
        finally:
            history[:] = before
            lock.release()

    return StreamingResponse(events(), media_type="text/event-stream")


if __name__ == "__main__":
    callers.demo(app)
