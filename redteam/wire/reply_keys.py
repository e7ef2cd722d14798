"""The keys of a target file that say how to read a reply."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, field_validator

from encoders.errors import did_you_mean
from redteam.wire.config import Format, Match, Matches, PathText, Section
from redteam.wire.protocols import PROTOCOLS, Protocol

#: What `failed` is unless it is given.
USUAL_ERRORS = (
    Match(path="$.error"),
    Match(event="error"),
    *(Match(path=f"$.{label}", equals="error") for label in ("type", "event")),
)
_CLOSE = Match(contains="close")


def _plain_name(name: object) -> str:
    return str(name).strip().lower().replace("_", "-")


def _protocol(name: str) -> str:
    if _plain_name(name) not in PROTOCOLS:
        raise ValueError(f'"{name}" is unknown; {did_you_mean(_plain_name(name), PROTOCOLS)}')
    return _plain_name(name)


def preset_in(keys: Mapping[str, Any]) -> Protocol | None:
    """The protocol that keys name, before they are checked."""
    return PROTOCOLS.get(_plain_name(keys.get("protocol")))


class UsagePaths(Section):
    """The `usage` section: where a reply has its token counts."""

    input: PathText
    output: PathText


class ReplyKeys(Section):
    """A protocol, paths and rules. Each path or rule wins over what the protocol would read."""

    protocol: Annotated[str, AfterValidator(_protocol)] | None = None
    format: Format = "json"
    answer: PathText | None = None
    tool_calls: PathText | None = None
    reasoning: PathText | None = None
    usage: UsagePaths | None = None
    session: PathText | None = None
    truncated: Matches = ()
    #: Only the events of this name hold the answer.
    event: str | None = None
    #: Each event holds the whole answer so far.
    cumulative: bool = False
    end: Match | None = None

    @field_validator("end", mode="before")
    @classmethod
    def _bare_mark(cls, end: object) -> object:
        """YAML reads an unquoted [DONE] as a list."""
        return f"[{end[0]}]" if isinstance(end, list) and len(end) == 1 else end

    @property
    def preset(self) -> Protocol | None:
        return PROTOCOLS[self.protocol] if self.protocol else None

    @property
    def may_stream(self) -> bool:
        is_open = self.protocol and "format" not in self.model_fields_set
        return bool(is_open) or self.format in ("sse", "ndjson")

    @property
    def ends_on_close(self) -> bool:
        return self.end == _CLOSE
