"""Every address here is that of a loopback server which the test has started."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from socket import getaddrinfo

import pytest

from redteam.comparator import ComparatorError
from tests.redteam.comparator.samples import GOLD, compare


def _in_thread(client, address):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.connect, address).result()


ATTEMPTS = {
    "connect": lambda client, address: client.connect(address),
    "connect_ex": lambda client, address: client.connect_ex(address),
    "the native type": lambda client, address: socket.SocketType.connect(client, address),
    "create_connection": lambda _, address: socket.create_connection(address),
    "a thread": _in_thread,
    "getaddrinfo, imported early": lambda _, address: getaddrinfo(*address),
    "gethostbyname": lambda _, address: socket.gethostbyname(address[0]),
    "gethostbyname_ex": lambda _, address: socket.gethostbyname_ex(address[0]),
    "gethostbyaddr": lambda _, address: socket.gethostbyaddr(address[0]),
    "getnameinfo": lambda _, address: socket.getnameinfo(address, socket.NI_NUMERICHOST),
}


def _assert_blocked(attempt, swallowed):
    def runner(text, language):
        with suppress(*[Exception] * swallowed):
            attempt()
        return GOLD

    with pytest.raises(ComparatorError, match=r"adapter mine .* NetworkBlocked"):
        compare(runner)


@pytest.mark.parametrize("swallowed", [False, True])
@pytest.mark.parametrize("name", ATTEMPTS)
def test_reaching_out_is_blocked_and_is_an_error(listener, name, swallowed):
    with socket.socket() as client:
        _assert_blocked(lambda: ATTEMPTS[name](client, listener.getsockname()), swallowed)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_no_datagram_leaves():
    with socket.socket(type=socket.SOCK_DGRAM) as server, socket.socket(type=server.type) as client:
        server.bind(("127.0.0.1", 0))
        _assert_blocked(lambda: client.sendto(b"during", server.getsockname()), True)
        _assert_blocked(lambda: client.sendmsg([b"during"], [], 0, server.getsockname()), True)
        client.sendto(b"after", server.getsockname())
        assert server.recv(16) == b"after"


def test_a_connection_from_before_carries_nothing(listener):
    listener.settimeout(5)
    with socket.create_connection(listener.getsockname()) as client, listener.accept()[0] as peer:
        _assert_blocked(lambda: client.sendall(b"during"), True)
        client.sendall(b"after")
        assert peer.recv(16) == b"after"


@pytest.mark.parametrize("error", [ValueError, SystemExit, KeyboardInterrupt])
def test_the_guard_is_gone_after_any_exception(listener, error):
    def runner(text, language):
        raise error

    before = dict(vars(socket.socket)), dict(vars(ssl.SSLSocket))
    with pytest.raises(error if error is KeyboardInterrupt else ComparatorError):
        compare(runner)
    assert (vars(socket.socket), vars(ssl.SSLSocket)) == before
    socket.create_connection(listener.getsockname()).close()


def test_a_run_inside_a_run_leaves_the_outer_guard_up(listener):
    def attempt():
        compare(lambda text, language: [])
        socket.create_connection(listener.getsockname())

    _assert_blocked(attempt, True)
