"""The `tap` section of a target file."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from redteam.wire.config import Section, Tls
from redteam.wire.hosts import is_loopback

OBEDIENT = "obedient"

_ADDRESS = re.compile(
    r"(?:http://)?(?:\[?(?P<host>[^\[\]/]+?)\]?:)?(?P<port>\d{1,5})(?:/(?:v1/?)?)?"
)


def _address(given: object) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(str(given).strip().lower())
    if not match or not 0 < int(match["port"]) < 2**16:
        raise ValueError("expected a host and a port, such as 127.0.0.1:8788")
    if not is_loopback(host := match["host"] or "127.0.0.1"):
        raise ValueError("the tap listens only on loopback, such as 127.0.0.1:8788")
    return host, int(match["port"])


def _upstream(given: str) -> str:
    if given.strip().lower() == OBEDIENT:
        return OBEDIENT
    if "://" not in given:
        raise ValueError("expected `obedient`, or the model's base URL: http://127.0.0.1:8080/v1")
    return given.strip()


class TapConfig(Section):
    """Where the tap listens, and what stands behind it."""

    listen: Annotated[tuple[str, int], BeforeValidator(_address)] = ("127.0.0.1", 8788)
    #: The model's base URL, or `obedient`. None where only MCP servers are tapped.
    upstream: Annotated[str, AfterValidator(_upstream)] | None = None
    #: Calls to sinks reach the app, or the MCP server.
    execute: bool = False
    #: The app's MCP servers stand behind `redteam mcp`.
    mcp: bool = False
    #: By tool: what the obedient model gives the arguments that an attack does not aim at.
    arguments: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    #: Seconds of silence that end a turn, for an app that goes on after its reply.
    wait: Annotated[float, Field(ge=0, le=600)] = 0
    #: For the upstream, which shares neither with the app.
    tls: Tls = Tls()
    proxy: str | None = None

    @model_validator(mode="after")
    def _has_a_side(self) -> Self:
        if not self.upstream and "mcp" in self.model_fields_set and not self.mcp:
            raise ValueError("give `upstream`, or `mcp: true`")
        return self

    @property
    def has_mcp(self) -> bool:
        return self.mcp or not self.upstream

    @property
    def model(self) -> Literal["real", "obedient"] | None:
        return "obedient" if self.upstream == OBEDIENT else "real" if self.upstream else None

    @property
    def address(self) -> str:
        host, port = self.listen
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
