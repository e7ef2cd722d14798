"""The keys that describe a chat-completions server."""

from typing import Annotated, Any

from pydantic import Field

from redteam.wire.config import Headers, Network

#: What the short form `openai:URL` sends, if it is set.
USUAL_API_KEY = "${OPENAI_API_KEY:-}"


class ServerConfig(Network):
    """A model behind the chat-completions API, and how to sample from it."""

    url: str
    model: Annotated[str, Field(min_length=1)]
    api_key: str | None = None
    headers: Headers = Field(default_factory=dict)
    stream: bool = False
    max_tokens: Annotated[int, Field(ge=1)] = 512
    temperature: Annotated[float, Field(ge=0)] | None = None
    #: More keys for the request's body. A null takes one out.
    params: dict[str, Any] = Field(default_factory=dict)
