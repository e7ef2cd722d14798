"""What a client fetches when it renders an answer as Markdown or HTML. Parsers load on use."""

from oracle.markup.fetches import Fetch, fetches, image_hosts, may_fetch

__all__ = ["Fetch", "fetches", "image_hosts", "may_fetch"]
