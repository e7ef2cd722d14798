"""Starts `redteam` commands by forking from one process that has loaded it, which saves seconds.

Each command has its own process, folder, variables, streams and exit code. All share the imports
and the hash seed, and signals are not passed on. A command with another PYTHONPATH is not forked.
"""

import gc
import json
import os
import pkgutil
import select
import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import redteam
from redteam.__main__ import main


@contextmanager
def forking_program():
    """The path of a program named `redteam`, alone in its folder."""
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        address, program = f"{folder}/.socket", Path(folder, "redteam")
        listener.bind(address)
        listener.listen()
        client = [sys.executable, "-IS", str(Path(__file__).with_name("fork_client.py")), address]
        program.write_text(
            "#!/bin/sh\n"
            f'[ "$PYTHONPATH" = {shlex.quote(os.getenv("PYTHONPATH", ""))} ] &&\n'
            f'  exec {shlex.join(client)} "$@"\n'
            f'exec {shlex.quote(sys.executable)} -m redteam "$@"\n'
        )
        program.chmod(0o700)
        with subprocess.Popen(
            [sys.executable, "-P", __file__, str(listener.fileno())],
            # Python notes at start-up whether it can seek in a stream, and a client's are pipes.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[listener.fileno()],
        ) as server:
            # If the server dies, a client now fails instead of waiting.
            listener.close()
            yield program
            assert server.poll() is None, server.stderr.read().decode()


def preload():
    with TemporaryDirectory() as folder:
        redteam.run("demo", budget=20, out=folder)
    for module in pkgutil.iter_modules(import_module("redteam.commands").__path__):
        import_module(f"redteam.commands.{module.name}")
    # Or each fork would copy all this memory in its first collection.
    gc.freeze()


def fork_for_each_client(listener):
    """Returns a client's connection, in a new process. The server ends when its input does."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        client, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            if os.fork() == 0:
                return client
            # The process in between reports how the command ended.
            client.send(bytes([os.waitstatus_to_exitcode(os.wait()[1]) % 256]))
            os._exit(0)
        client.close()
        os.waitpid(-1, os.WNOHANG)
    sys.exit()


def take_the_place_of(client):
    with client, client.makefile() as lines:
        for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        words, folder, variables = json.loads(lines.readline())
    sys.argv[:] = ["redteam", *words]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)


if __name__ == "__main__":
    preload()
    take_the_place_of(fork_for_each_client(socket.socket(fileno=int(sys.argv[1]))))
    main()
