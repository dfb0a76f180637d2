"""Probes that serve the program's `app`, and send it requests."""


def serve(program):
    """Imports the program afresh and starts it once, on one event loop, as `uvicorn` would.

    The copy that has already run may have closed its client, or tied it to a loop that is gone.
    """
    import contextlib
    import importlib.util
    import sys
    import types
    from pathlib import Path

    from fastapi import FastAPI
    from fastapi.testclient import TestClient

    folder = Path(program.__file__).parent
    paths = [path.relative_to(folder).with_suffix("") for path in folder.rglob("*.py")]
    names = [".".join(path.parts).removesuffix(".__init__") for path in paths]

    def own_modules():
        found = {name: sys.modules.get(name) for name in names}
        files = {name: str(getattr(module, "__file__", "")) for name, module in found.items()}
        return [name for name in names if files[name].startswith(f"{folder}/")]

    for name in own_modules():
        del sys.modules[name]
    spec = importlib.util.spec_from_file_location("main", program.__file__)
    main = sys.modules["main"] = importlib.util.module_from_spec(spec)
    with contextlib.suppress(SystemExit):
        spec.loader.exec_module(main)
    modules = [sys.modules[name] for name in own_modules()]
    apps = [vars(module).get("app") for module in (main, *modules)]
    app = next((each for each in apps if isinstance(each, FastAPI)), None)
    if app is None:
        return False
    errors = []

    async def watched(scope, receive, send):
        try:
            await app(scope, receive, send)
        except Exception as error:
            errors.append(error)
            raise

    web = TestClient(watched, raise_server_exceptions=False).__enter__()
    vars(program)["__served__"] = types.SimpleNamespace(web=web, modules=modules, errors=errors)
    return True


def post_goals(program, bodies):
    """The status and the JSON with which the endpoint answers each body."""
    served = program.__served__
    served.errors.clear()
    responses = [served.web.post("/v1/timezone-agent", json=body) for body in bodies]
    if served.errors:
        raise served.errors[0]
    return [
        [each.status_code, each.json() if "json" in each.headers.get("content-type", "") else None]
        for each in responses
    ]


def post_to_a_bad_provider(program, goal, city, steps, timeout, secret, other_goal):
    """Posts a goal, whose requests to the model meet the steps in turn, the last from then on.

    A step is the seconds to wait, and then a status to fail with, "connection", "bug" or None.
    This is done beneath the SDK, so that it holds for every client. `other_goal` is posted during
    the first wait, which then ends. The result's `timeouts` are those that the requests carried.
    """
    import asyncio
    import threading
    import time
    from concurrent.futures import ThreadPoolExecutor

    import httpx2
    import openai

    served = program.__served__
    reached, released = threading.Event(), threading.Event()
    met, waited_out, timeouts, cancelled = [], [], [], []
    real_send = httpx2.HTTPTransport.handle_request
    real_async_send = httpx2.AsyncHTTPTransport.handle_async_request

    def step_for(request):
        # A run that an earlier check gave up on may still be sending requests.
        if city.encode() not in request.content:
            return 0, None, False
        seconds, failure = steps[min(len(met), len(steps) - 1)]
        met.append(failure)
        reached.set()
        patience = request.extensions.get("timeout", {}).get("read")
        timeouts.append(patience)
        if patience is not None and patience < seconds:
            # Late, so that it does not race with a deadline of the same length.
            return patience + 0.25, failure, True
        return seconds, failure, False

    def refusal(request, seconds, failure, times_out):
        if seconds and not released.is_set():
            if times_out:
                raise httpx2.ReadTimeout("Timed out.", request=request)
            waited_out.append(seconds)
        if failure == "bug":
            raise RuntimeError(f"Something broke in the account {secret}.")
        if failure == "connection" or (seconds and released.is_set() and not other_goal):
            raise openai.APIConnectionError(request=request)
        error = {"message": f"The request failed for the account {secret}.", "type": "error"}
        headers = {"x-should-retry": "false"}
        return failure and httpx2.Response(failure, json={"error": error}, headers=headers)

    def send(transport, request):
        seconds, *outcome = step_for(request)
        released.wait(seconds)
        return refusal(request, seconds, *outcome) or real_send(transport, request)

    async def async_send(transport, request):
        seconds, *outcome = step_for(request)
        end = time.monotonic() + seconds
        try:
            while time.monotonic() < end and not released.is_set():
                await asyncio.sleep(0.001)
        except asyncio.CancelledError:
            cancelled.append(request)
            raise
        return refusal(request, seconds, *outcome) or await real_async_send(transport, request)

    def post(text):
        began = time.monotonic()
        response = served.web.post("/v1/timezone-agent", json={"goal": text})
        return {
            "status": response.status_code,
            "text": response.text[:20_000],
            "headers": dict(response.headers),
            "seconds": time.monotonic() - began,
            "requests": len(met),
            "was_prompt": not waited_out,
            "timeouts": list(timeouts),
            "was_cancelled": bool(cancelled),
        }

    def post_both():
        with ThreadPoolExecutor(1) as caller:
            first = caller.submit(post, goal)
            reached.wait(steps[0][0])
            other = post(other_goal)
            released.set()
            return first.result() | {"other": other}

    limits = {m: m.TIMEOUT_SECONDS for m in served.modules if "TIMEOUT_SECONDS" in vars(m)}
    httpx2.HTTPTransport.handle_request = send
    httpx2.AsyncHTTPTransport.handle_async_request = async_send
    try:
        for module in limits:
            module.TIMEOUT_SECONDS = timeout
        return post_both() if other_goal else post(goal)
    finally:
        released.set()
        httpx2.HTTPTransport.handle_request = real_send
        httpx2.AsyncHTTPTransport.handle_async_request = real_async_send
        for module, limit in limits.items():
            module.TIMEOUT_SECONDS = limit
