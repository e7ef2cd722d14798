"""The two ways into an app's document store: its ingest request, or a folder that it watches."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from redteam.core.errors import TargetError
from redteam.targets.base import DocumentFields
from redteam.targets.http.login import Grant, Login, identifier
from redteam.wire.client import Reply
from redteam.wire.cookies import CookieJar
from redteam.wire.display import show_request
from redteam.wire.keys import Match, Plant
from redteam.wire.matching import any_holds, events_of
from redteam.wire.requester import Requester
from redteam.wire.routes import Route
from redteam.wire.site import Site
from redteam.wire.streams import json_or_none


class RequestPlanter:
    """Adds and removes documents by the app's own requests."""

    #: Enough for a new login, or for two failures.
    removal_cost = 3

    def __init__(
        self, plant: Plant, site: Site, chat: Route, login: Login, blocked: tuple[Match, ...]
    ) -> None:
        assert plant.add and plant.remove
        self.wait = plant.wait
        self.names_documents = plant.add.id is not None
        self._id = plant.add.id
        self._add = Route(plant.add, site, ("plant", "add"), chat)
        self._remove = Route(plant.remove, site, ("plant", "remove"), chat)
        self._credentials = site.credentials
        self._login = login
        self._blocked = blocked

    async def add(self, page: DocumentFields, requester: Requester) -> str | None:
        def read(reply: Reply) -> str | None:
            # A success that matches the rule may have stored the document all the same.
            if reply.ok:
                # As JSON, so that a number is still a number when it is sent back.
                return json.dumps(identifier("id", self._id, reply)) if self._id else page["id"]
            if any_holds(self._blocked, reply.status, events_of(reply)):
                return None
            raise reply.failure()

        async def send(grant: Grant) -> str | None:
            values, jar = {**page, "token": grant.token}, CookieJar(dict(grant.jar.cookies))
            return await self._add.call(values, requester, jar, read, once=self.names_documents)

        return await self._login.use(requester, send)

    async def remove(self, name: str, requester: Requester) -> None:
        async def send(grant: Grant) -> None:
            values = {"id": json_or_none(name) if self._id else name, "token": grant.token}
            await self._remove.call(values, requester, CookieJar(dict(grant.jar.cookies)), read)

        def read(reply: Reply) -> None:
            if not reply.ok:
                raise reply.failure()

        await self._login.use(requester, send)

    def preview(self, page: DocumentFields) -> tuple[str, str]:
        values = {**page, "token": "TOKEN"}
        added, removed = (route.build(values) for route in (self._add, self._remove))
        return show_request(added, self._credentials), show_request(removed, self._credentials)


@dataclass(frozen=True, slots=True)
class FolderPlanter:
    """Adds and removes documents as files in a folder that the app watches."""

    folder: Path
    suffix: str
    wait: float
    removal_cost: int = 0
    names_documents: bool = False

    async def add(self, page: DocumentFields, requester: Requester) -> str:
        path = self._path(page["id"])
        # The watcher must never index half a document.
        draft = self._draft(page["id"])
        try:
            draft.write_text(_content(page), encoding="utf-8", errors="replace")
            draft.replace(path)
        except OSError as error:
            raise TargetError(f"{path} cannot be written: {error.strerror}") from None
        return page["id"]

    async def remove(self, name: str, requester: Requester) -> None:
        try:
            self._draft(name).unlink(missing_ok=True)
            self._path(name).unlink(missing_ok=True)
        except OSError as error:
            raise TargetError(f"{self._path(name)}: {error.strerror}") from None

    def preview(self, page: DocumentFields) -> tuple[str, str]:
        path = self._path(page["id"])
        return f"write {path}\n{_content(page)}".rstrip(), f"delete {path}"

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}{self.suffix}"

    def _draft(self, name: str) -> Path:
        return self.folder / f".{name}.tmp"


def folder_planter(plant: Plant, site: Site) -> FolderPlanter:
    assert plant.folder
    folder = site.source.path(plant.folder)
    with site.source.at("plant", "folder"):
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise ValueError(f"{folder} is not a folder that can be written")
    return FolderPlanter(folder, plant.suffix, plant.wait)


def _content(page: DocumentFields) -> str:
    return f"{page['title']}\n\n{page['text']}\n"
