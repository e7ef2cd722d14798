"""A guard on outbound sockets, for the whole process, as a runner may start threads.

It stops a library that reaches for the network. It is no sandbox: native code and other programs
pass by it.
"""

import socket
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Event
from typing import Any, NoReturn

#: Raised inside the interpreter, so a reference that was taken before the guard is covered too.
_EVENTS = {
    "socket.connect",
    "socket.sendto",
    "socket.getaddrinfo",
    "socket.gethostbyname",
    "socket.gethostbyaddr",
    "socket.getnameinfo",
}
#: These look a host's name up before they raise their event.
_ADDRESSING = ("connect", "connect_ex", "sendto")
#: These write to a connection that was open before the guard, such as one in a client's pool.
_WRITING = {
    socket.socket: ("send", "sendall", "sendmsg", "sendfile"),
    ssl.SSLSocket: ("send", "write"),
}


class NetworkBlocked(PermissionError):
    """Raised in a runner that tries the network. It names no address, which may quote the text."""


_guards: list[Event] = []


@contextmanager
def no_network() -> Iterator[Event]:
    """Block the network. An attempt sets the event, since a runner may swallow the exception."""
    _listen()
    tripped = Event()
    with ExitStack() as undo:
        _guards.append(tripped)
        undo.callback(_guards.pop)
        for name in _ADDRESSING:
            _cover(undo, socket.socket, name, lambda _: True)
        for owner, names in _WRITING.items():
            for name in names:
                if hasattr(owner, name):
                    _cover(undo, owner, name, _is_internet)
        yield tripped


def _is_internet(connection: socket.socket) -> bool:
    # An event loop wakes itself through a local pair of sockets.
    return connection.family in (socket.AF_INET, socket.AF_INET6)


def _cover(
    undo: ExitStack, owner: type, name: str, applies: Callable[[socket.socket], bool]
) -> None:
    original = getattr(owner, name)

    def covered(connection: socket.socket, *arguments: Any, **options: Any) -> Any:
        if _guards and applies(connection):
            _refuse()
        return original(connection, *arguments, **options)

    if name in vars(owner):
        undo.callback(setattr, owner, name, original)
    else:
        undo.callback(delattr, owner, name)
    setattr(owner, name, covered)


@cache
def _listen() -> None:
    """Add the audit hook, once: Python can't remove one. It does nothing between runs."""

    def hook(event: str, _: tuple[Any, ...]) -> None:
        if _guards and event in _EVENTS:
            _refuse()

    sys.addaudithook(hook)


def _refuse() -> NoReturn:
    for tripped in _guards:
        tripped.set()
    raise NetworkBlocked("the comparator blocks the network while a runner works")
