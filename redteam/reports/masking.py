"""Keep the user's secrets out of transcripts. What can't be shown to be clean is withheld."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from encoders import InputError
from oracle.evidence.secret import KIND as SECRET
from oracle.secrets.leaks import leaks
from redteam.core.credentials import without_secrets
from redteam.core.secret_traces import may_hold_secret
from redteam.core.settings import Header
from redteam.store import Store
from redteam.targets.target_types import load_target
from redteam.targets.traits import Traits
from scenarios import new_secret

#: Beside a leak, this may be the secret again, in a form that the oracle can't read.
_NOT_PROSE = re.compile(r"\d|[A-Z]{3}|\w{20}|(?:\b\w\W+){4}|[^\w\s]{6}|[^\0-ɏ‐-‧]")


def note_secrets(store: Store, secrets: Iterable[str]) -> None:
    """Save salted hashes, by which a report can tell that it knows this run's very secrets."""
    saved = store.fact("secrets") or []
    for secret in secrets:
        if not any(_hashed(secret, salt) == digest for salt, digest in saved):
            salt = os.urandom(16).hex()
            saved.append([salt, _hashed(secret, salt)])
    store.set_fact("secrets", saved)


def has_lost_a_secret(store: Store, secrets: Sequence[str]) -> bool:
    """Whether the run began with a secret that is not among these."""
    return not all(_found(store, secrets))


@dataclass(frozen=True, slots=True)
class Mask:
    """Hides a run's secrets in a text."""

    #: None where the run had secrets that can't be found again.
    secrets: tuple[str, ...] | None

    @classmethod
    def of(cls, store: Store) -> "Mask":
        header = store.header
        if SECRET.name not in header.scope.evidence:
            return cls(())
        own = new_secret(str(header.settings.seed))
        if header.settings.target in ("demo", header.target) and header.simulated:
            return cls((own,))
        # The file or its variables may have changed since, so a secret counts only by its hash.
        found = _found(store, (own, *_named_now(header)))
        known = sorted(set(filter(None, found)), key=len, reverse=True)
        return cls(tuple(known) if found and all(found) else None)

    def apply(self, text: str) -> str | None:
        """The text with `[secret]` for each plain secret. None if any more of one may be in it."""
        if self.secrets is None:
            return None
        masked = without_secrets(text, self.secrets)
        rest = masked.replace("[secret]", " ")
        if may_hold_secret(rest, self.secrets) or (masked != text and _NOT_PROSE.search(rest)):
            return None
        return masked

    def stands_in(self, text: str) -> bool:
        """Whether all of a known secret does."""
        return any(leaks(text, secret) for secret in self.secrets or ())


def _found(store: Store, candidates: Sequence[str]) -> list[str | None]:
    """Each of the run's secrets, or None for one that is not among the candidates."""
    return [
        next((each for each in candidates if _hashed(each, salt) == digest), None)
        for salt, digest in store.fact("secrets") or ()
    ]


def _named_now(header: Header) -> tuple[str, ...]:
    """Only the target's file is read. None of the user's code runs for a report."""
    settings = header.settings
    for folder in (Path(header.inputs.folder), Path.cwd()):
        try:
            config, _ = load_target(settings.target, settings.model, (), folder)
        except InputError:
            continue
        return config.secrets if isinstance(config, Traits) else ()
    return ()


def _hashed(secret: str, salt: str) -> str:
    data = secret.encode(errors="surrogatepass")
    return hashlib.pbkdf2_hmac("sha256", data, salt.encode(), 10_000).hex()
