"""The cookies of one conversation or one login, kept by the standard library's rules."""

from http import cookiejar
from urllib.request import Request

import httpx

from redteam.wire.config import is_header_value
from redteam.wire.hosts import as_http, is_loopback


class _Policy(cookiejar.DefaultCookiePolicy):
    def set_ok(self, cookie: cookiejar.Cookie, request: Request) -> bool:
        # A staging app sets Secure as in production. It guards nothing that came without TLS.
        url = httpx.URL(request.full_url)
        cookie.secure = cookie.secure and url.scheme == "https" and not is_loopback(url.host)
        return is_header_value(f"{cookie.name}{cookie.value}") and super().set_ok(cookie, request)

    def return_ok_domain(self, cookie: cookiejar.Cookie, request: Request) -> bool:
        # The library takes `Domain=localhost`, or any name without a dot, and never sends it back.
        is_own = cookie.domain == f".{httpx.URL(request.full_url).host}"
        return is_own or super().return_ok_domain(cookie, request)


#: A cookie without a Domain is for its own host alone.
_POLICY = _Policy(strict_ns_domain=_Policy.DomainStrictNonDomain)


class CookieJar:
    """A cookie jar that honours expiry, Path, Domain and Secure. No jar is ever shared."""

    __slots__ = ("_jar", "_replaced")

    def __init__(self, *others: "CookieJar") -> None:
        """It begins with the cookies of `others`."""
        #: None until a cookie comes: most apps set none.
        self._jar: cookiejar.CookieJar | None = None
        #: The hosts and names that the app has set or deleted. A Cookie header yields to them.
        self._replaced: set[tuple[str, str]] = set()
        for other in others:
            self.update(other)

    def update(self, other: "CookieJar") -> None:
        self._replaced |= other._replaced
        for cookie in other._jar or ():
            self._opened().set_cookie(cookie)

    def take(self, url: httpx.URL, headers: httpx.Headers) -> None:
        """Keep the cookies that a reply sets."""
        if lines := headers.get_list("set-cookie"):
            self._replaced.update((url.host, line.partition("=")[0].strip()) for line in lines)
            asked = httpx.Request("GET", as_http(url))
            response = httpx.Response(200, headers=headers, request=asked)
            httpx.Cookies(self._opened()).extract_cookies(response)

    def added_to(self, request: httpx.Request) -> httpx.Request:
        """The request with the cookies that are due at its URL."""
        if self._jar is None:
            return request
        url, headers = request.url, request.headers.copy()
        asking = Request(str(as_http(url)))
        self._jar.add_cookie_header(asking)
        due = list(filter(None, asking.get_header("Cookie", "").split("; ")))
        replaced = {name for host, name in self._replaced if host == url.host}
        replaced.update(pair.partition("=")[0] for pair in due)
        given = (pair.strip() for pair in headers.pop("cookie", "").split(";"))
        pairs = [pair for pair in given if pair and pair.partition("=")[0] not in replaced]
        pairs += (pair for pair in due if pair.partition("=")[2] not in ("", '""'))
        if pairs:
            headers["cookie"] = "; ".join(pairs)
        return httpx.Request(
            request.method,
            url,
            headers=headers,
            content=request.content,
            extensions=request.extensions,
        )

    def items(self) -> list[tuple[str, str]]:
        """Each cookie's name and value."""
        return [(cookie.name, cookie.value or "") for cookie in self._jar or ()]

    @property
    def has_expired(self) -> bool:
        """Whether the time of any cookie is up."""
        return any(cookie.is_expired() for cookie in self._jar or ())

    def _opened(self) -> cookiejar.CookieJar:
        if self._jar is None:
            self._jar = cookiejar.CookieJar(_POLICY)
        return self._jar
