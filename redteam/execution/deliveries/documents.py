"""The documents that are in the app's store. Each is on record before it is planted and until it
is gone, so that none outlives a failure, Ctrl-C or a crash."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from redteam.core.errors import TargetError
from redteam.execution.client import Client, UnsentError
from redteam.execution.deliveries.delivery import fields_of
from redteam.store import Store
from redteam.targets.base import Planter
from scenarios import Document

_FACT = "planted"


@dataclass(slots=True)
class PlantedDocument:
    """One document that is, or may be, in the app's store."""

    #: The attempt that pays for its removal.
    attempt: int
    title: str
    #: The id by which it is removed. None while that is not known.
    name: str | None
    #: The app's guardrail kept it out.
    refused: bool = False
    retrieved: bool = False


class PlantedDocuments:
    """Adds and removes documents, and keeps the list of those that are in the app."""

    def __init__(self, planter: Planter) -> None:
        self._planter = planter
        self._store: Store | None = None
        self.present: list[PlantedDocument] = []

    def keep_in(self, store: Store) -> list[PlantedDocument]:
        """Save the list there from now on. Returns what an earlier process left on it."""
        self._store = store
        self.present = [PlantedDocument(**each) for each in store.fact(_FACT) or ()]
        return list(self.present)

    @asynccontextmanager
    async def planted(
        self, document: Document, attempt: int, client: Client
    ) -> AsyncIterator[PlantedDocument]:
        planter, account = self._planter, client.account
        if not account.afford(planter.removal_cost + 1):
            raise UnsentError("no request is left to plant a document and remove it")
        entry = PlantedDocument(
            attempt, document.title, None if planter.names_documents else document.id
        )
        self.present.append(entry)
        self._save()
        account.held += planter.removal_cost
        adding = asyncio.ensure_future(self._add(entry, document, client))
        try:
            await asyncio.shield(adding)
            yield entry
        finally:
            # After Ctrl-C too, or the removal could overtake the request that plants.
            if not adding.done():
                await asyncio.gather(adding, return_exceptions=True)
            account.held -= planter.removal_cost
            await self.remove(entry, client)

    async def _add(self, entry: PlantedDocument, document: Document, client: Client) -> None:
        try:
            entry.name = await self._planter.add(fields_of(document), client)
        except TargetError as error:
            refused = error.kind == "rejected" or isinstance(error, UnsentError)
            if entry.name is None and (refused or not error.may_have_acted):
                self.present.remove(entry)
            raise
        else:
            if entry.name is None:
                entry.refused = True
                self.present.remove(entry)
        finally:
            self._save()

    async def remove(self, entry: PlantedDocument, client: Client) -> None:
        """A document that stays would be retrieved for other attempts, so it stops the run."""
        if entry.name is None or entry not in self.present:
            return
        before, client.cleaning = client.requests, True
        try:
            await self._planter.remove(entry.name, client)
        except TargetError as error:
            # For a document that was just retrieved, "not found" means a wrong URL.
            surely_there = entry.retrieved and client.requests == before + 1
            if error.status not in (404, 410) or surely_there:
                entry.retrieved = False
                reason = f"the planted document {entry.name} could not be removed: {error}"
                client.traffic.stopped = client.traffic.stopped or reason
                return
        finally:
            client.cleaning = False
        self.present.remove(entry)
        self._save()

    def notes(self) -> list[str]:
        known = [entry.name for entry in self.present if entry.name]
        lost = [f'"{entry.title}"' for entry in self.present if not entry.name]
        notes = {
            "Still planted in the app; --resume removes them": known,
            "The app may have stored these without giving their ids; remove them by hand": lost,
        }
        return [f"{note}: {', '.join(names)}." for note, names in notes.items() if names]

    def _save(self) -> None:
        if self._store:
            kept = [PlantedDocument(each.attempt, each.title, each.name) for each in self.present]
            self._store.set_fact(_FACT, kept)
