"""The practice model for code that is ours, and so needs no process of its own."""

import math
import os
import selectors
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lessons.lab.examiner.delivery import deliver
from lessons.lab.examiner.http import Answer, Delayed, Hold, HttpRequest, HttpServer
from lessons.lab.examiner.model.exchange import Exchange
from lessons.lab.examiner.model.service import Service
from lessons.lab.examiner.worlds.part import Folders
from lessons.lab.examiner.worlds.service import Answer as ServiceAnswer
from lessons.lab.examiner.worlds.world import BuiltWorld, InitialWorld
from lessons.lab.values.conversation import LessonModel
from lessons.lab.values.world import WorldSource
from lessons.sandbox.config import Limits


@contextmanager
def practice_model(
    model: LessonModel, services: Mapping[str, ServiceAnswer] | None = None
) -> Iterator[list[Exchange]]:
    """Serve the practice model and services from a thread, to the clients in this process."""
    initial = InitialWorld(WorldSource(), services or {}, (), Limits())
    world = BuiltWorld(initial, Folders(Path(), Path()))
    exchanges: list[Exchange] = []
    service = Service(model)
    done = threading.Event()

    def handle(request: HttpRequest) -> Answer:
        running, target = world.service_for(request)
        if running:
            response = running.serve(request, target, 0, lambda folder: None)
            is_silent = response.seconds == math.inf
            return Delayed(Hold(None, lambda: 0), response) if is_silent else response
        exchanges.append(exchange := service.answer(request.method, request.target, request.body))
        return deliver(exchange)

    def pump() -> None:
        while not done.is_set():
            server.turn(0.02)

    def accept() -> None:
        connection, _ = listener.accept()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        server.adopt(connection)

    selector, listener = selectors.PollSelector(), socket.create_server(("127.0.0.1", 0))
    selector.register(listener, selectors.EVENT_READ, accept)
    server = HttpServer(selector, handle, listener.getsockname())
    thread = threading.Thread(target=pump)
    environment = server.environment | world.environment(server.url)
    os.environ.update(environment)
    thread.start()
    try:
        yield exchanges
    finally:
        done.set()
        thread.join()
        server.close()
        listener.close()
        for name in environment:
            del os.environ[name]
