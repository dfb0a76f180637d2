"""What a program prints: its start and its end are kept, however much lies between."""

from lessons.sandbox.config import KIB

_NOTICE_BYTES = 200


class Output:
    def __init__(self, limit_kib: int) -> None:
        self.limit_kib = limit_kib
        self._half = limit_kib * KIB // 2
        self._start = bytearray()
        self._end = bytearray()
        self.size = 0

    def add(self, data: bytes) -> None:
        self.size += len(data)
        room = self._half - len(self._start)
        self._start += data[:room]
        self._end += data[room:]
        del self._end[: -self._half]

    def place_of(self, size: int, text: str) -> int:
        """How many bytes of `text`, which is all that was kept, were there after `size`."""
        if size <= (kept := self._half - _NOTICE_BYTES):
            return size
        return max(len(text.encode()) - (self.size - size), kept)

    def text(self, followed_by: str = "") -> str:
        printed = (self._start + self._end).decode(errors="replace")
        if followed_by and printed and not printed.endswith("\n"):
            printed += "\n"
        # Measured after decoding, because what stands in for a byte that is not text is longer.
        whole = (printed + followed_by).replace("\0", "\N{SYMBOL FOR NULL}").encode()
        if max(self.size, len(whole)) <= 2 * self._half:
            return whole.decode()
        kept = self._half - _NOTICE_BYTES
        return (
            f"{whole[:kept].decode(errors='ignore')}\n"
            f"[... Your program printed {self.size:,} bytes. The output limit is "
            f"{self.limit_kib} KiB, so only the start and the end are kept. ...]\n"
            f"{whole[-kept:].decode(errors='ignore')}"
        )
