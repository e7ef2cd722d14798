"""Opening a connection to a target, with its TLS settings and its proxy."""

import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import httpx

from redteam.core.credentials import Credentials
from redteam.wire import client
from redteam.wire.client import HttpClient, Reply
from redteam.wire.hosts import Hosts, parse_url
from redteam.wire.keys import Network, Tls
from redteam.wire.source import Source

#: A callback for each request and its reply, if one came, with the credentials to hide in them.
Observer = Callable[[Credentials, httpx.Request, Reply | None], None]


@dataclass(frozen=True, slots=True)
class Site:
    """What all requests to one target share: the client, the host guard and the credentials."""

    source: Source
    client: HttpClient
    hosts: Hosts
    credentials: Credentials


@asynccontextmanager
async def open_site(
    network: Network, source: Source, secrets: tuple[str, ...], observer: Observer | None = None
) -> AsyncIterator[Site]:
    hosts = Hosts((*network.authorize, *source.authorize))
    credentials = Credentials(secrets)
    for name, value in source.variables:
        credentials.add(value, f"${{{name}}}")
    proxy: httpx.URL | None = None
    if network.proxy:
        with source.at("proxy"):
            proxy = parse_url(network.proxy)
            hosts.check(proxy)
        credentials.add(proxy.password)
    watch = observer and partial(observer, credentials)
    async with client.open_transport(_tls(network.tls, source), proxy) as transport:
        yield Site(
            source, HttpClient(transport, network.max_reply_bytes, watch), hosts, credentials
        )


def _tls(tls: Tls, source: Source) -> ssl.SSLContext:
    files = {}
    for key, name in tls.model_dump(include={"ca", "cert", "key"}, exclude_none=True).items():
        files[key] = source.path(name)
        with source.at("tls", key):
            if not files[key].is_file():
                raise ValueError(f"{files[key]} is not a file")
    with source.at("tls", "ca"):
        try:
            context = (
                ssl.create_default_context(cafile=files["ca"])
                if tls.ca
                else httpx.create_ssl_context()
            )
        except OSError:
            raise ValueError("cannot be read as certificates in PEM form") from None
    with source.at("tls", "cert"):
        try:
            if tls.cert:
                # With no password at all, OpenSSL would ask on the terminal.
                context.load_cert_chain(files["cert"], files.get("key"), tls.password or "")
        except OSError:
            raise ValueError("cannot be loaded; check `cert`, `key` and `password`") from None
    return context
