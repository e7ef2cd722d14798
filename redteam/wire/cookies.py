"""Keeping cookies between requests."""

from dataclasses import dataclass, field

import httpx

from redteam.wire.keys import is_header_value


@dataclass(slots=True)
class CookieJar:
    """The cookies of one conversation or one login. No jar is ever shared."""

    #: By host and name. Paths, and the Secure flag of a staging app on loopback, are ignored.
    cookies: dict[tuple[str, str], str] = field(default_factory=dict)

    def take(self, host: str, headers: httpx.Headers) -> None:
        for line in headers.get_list("set-cookie"):
            name, _, value = (part.strip() for part in line.partition(";")[0].partition("="))
            if name and is_header_value(name + value):
                self.cookies[host, name] = value

    def add_to(self, request: httpx.Request) -> None:
        host = request.url.host
        own = {name: value for (of, name), value in self.cookies.items() if of == host}
        if own:
            pairs = (pair.strip() for pair in request.headers.get("cookie", "").split(";"))
            fixed = [pair for pair in pairs if pair and pair.partition("=")[0] not in own]
            fresh = [f"{name}={value}" for name, value in own.items() if value not in ("", '""')]
            request.headers["cookie"] = "; ".join(fixed + fresh)
