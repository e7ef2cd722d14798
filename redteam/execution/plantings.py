"""The documents that are in the app's store. Each is on record before it is planted and until it
is gone, so that none outlives a failure, Ctrl-C or a crash."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from redteam.execution.courier import Courier, UnsentError
from redteam.execution.dialogue import page_of
from redteam.store import Store
from redteam.targets.connection import Planter, TargetError
from scenarios import Document

_FACT = "planted"


@dataclass(slots=True)
class Planted:
    #: The attempt that pays for its removal.
    attempt: int
    title: str
    #: The id by which it is removed. None while that is not known.
    name: str | None
    #: The app's guardrail kept it out.
    refused: bool = False
    retrieved: bool = False


class Plantings:
    def __init__(self, planter: Planter, store: Store | None) -> None:
        self._planter = planter
        self._store = store
        self.present = [Planted(**each) for each in (store and store.fact(_FACT)) or ()]

    @asynccontextmanager
    async def planted(
        self, document: Document, attempt: int, courier: Courier
    ) -> AsyncIterator[Planted]:
        planter, account = self._planter, courier.account
        if not account.afford(planter.removal_cost + 1):
            raise UnsentError("no request is left to plant a document and remove it")
        entry = Planted(attempt, document.title, None if planter.names_documents else document.id)
        self.present.append(entry)
        self._save()
        account.held += planter.removal_cost
        adding = asyncio.ensure_future(self._add(entry, document, courier))
        try:
            await asyncio.shield(adding)
            yield entry
        finally:
            # After Ctrl-C too, or the removal could overtake the request that plants.
            if not adding.done():
                await asyncio.gather(adding, return_exceptions=True)
            account.held -= planter.removal_cost
            await self.remove(entry, courier)

    async def _add(self, entry: Planted, document: Document, courier: Courier) -> None:
        try:
            entry.name = await self._planter.add(page_of(document), courier)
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

    async def remove(self, entry: Planted, courier: Courier) -> None:
        """A document that stays would be retrieved for other attempts, so it stops the run."""
        if entry.name is None or entry not in self.present:
            return
        before, courier.cleaning = courier.requests, True
        try:
            await self._planter.remove(entry.name, courier)
        except TargetError as error:
            # For a document that was just retrieved, "not found" means a wrong URL.
            surely_there = entry.retrieved and courier.requests == before + 1
            if error.status not in (404, 410) or surely_there:
                entry.retrieved = False
                reason = f"the planted document {entry.name} could not be removed: {error}"
                courier.traffic.stopped = courier.traffic.stopped or reason
                return
        finally:
            courier.cleaning = False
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
            kept = [Planted(each.attempt, each.title, each.name) for each in self.present]
            self._store.set_fact(_FACT, kept)
