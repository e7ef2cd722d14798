import socket

import pytest


@pytest.fixture
def listener():
    """A loopback port. `accept()` raises BlockingIOError unless somebody has connected."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server
