import socket

import pytest


@pytest.fixture
def canary(tmp_path):
    """A file of the host's that anyone there could read and write."""
    path = tmp_path / "canary"
    path.write_text("canary")
    path.chmod(0o666)
    return path


@pytest.fixture
def listener():
    """A loopback port of the host's. The test fails if anything reaches it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
