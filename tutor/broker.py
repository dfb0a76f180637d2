"""The embedded broker: kombu's file-system transport, made safe against half-written messages."""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Bindings on disk have the same race. Only fan-out needs them, and we have one queue.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: Any, **_: object) -> None:  # type: ignore[override]
        # kombu writes in place, so a worker could take a message that is not all there yet.
        path = self.data_folder_in / f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.msg"
        draft = path.with_suffix(".part")
        draft.write_text(dumps(payload))
        draft.rename(path)

    def _get(self, queue: str, timeout: object = None) -> Any:
        # kombu moves a message through /tmp, and dies of one that a power cut left empty.
        for message in sorted(self.data_folder_in.iterdir()):
            if message.name.endswith(f".{queue}.msg"):
                try:
                    text = message.read_text()
                    message.unlink()  # Of two workers, only one can succeed at this.
                    return loads(text)
                except (FileNotFoundError, ValueError):
                    continue
        raise Empty

    @property
    def data_folder_in(self) -> Path:
        folder = Path(self.transport_options["data_folder_in"])
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
        return folder


class Transport(filesystem.Transport):
    Channel = Channel
