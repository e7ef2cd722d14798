"""Stands in for `redteam`: hands its words, folder, variables and streams to `fork_server.py`."""

import json
import os
import socket
import sys

if __name__ == "__main__":
    address, *words = sys.argv[1:]
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"!"], [0, 1, 2])
        server.sendall(json.dumps([words, os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
        (exit_code,) = server.recv(1)
    sys.exit(exit_code)
