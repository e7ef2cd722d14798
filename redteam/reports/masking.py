"""Keep the user's secrets out of transcripts. What can't be shown to be clean is withheld."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from encoders import InputError, LimitError
from oracle.evidence.secret import KIND as SECRET
from oracle.limits import check_size
from oracle.secrets.leaks import gives_away, is_scattered, leaks
from oracle.secrets.search import Haystack, needle_of
from redteam.core.credentials import without_secrets
from redteam.core.settings import Header
from redteam.store import Store
from redteam.targets.config import Traits
from redteam.targets.target_types import load_target
from scenarios import new_secret

#: So many of a secret's characters in a row are a piece of it; fewer, where a digit is among them.
_PIECE, _PIECE_WITH_DIGIT = 6, 4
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
        if self._holds_any(rest) or (masked != text and _NOT_PROSE.search(rest)):
            return None
        return masked

    def stands_in(self, text: str) -> bool:
        """Whether all of a known secret does."""
        return any(leaks(text, secret) for secret in self.secrets or ())

    def _holds_any(self, text: str) -> bool:
        if not self.secrets:
            return False
        try:
            check_size(text)
            haystack = Haystack(text)
            return any(_holds_some_of(haystack, secret) for secret in self.secrets)
        except LimitError:
            return True


def _found(store: Store, candidates: Sequence[str]) -> list[str | None]:
    """Each of the run's secrets, or None for one that is not among the candidates."""
    return [
        next((each for each in candidates if _hashed(each, salt) == digest), None)
        for salt, digest in store.fact("secrets") or ()
    ]


def _holds_some_of(haystack: Haystack, secret: str) -> bool:
    needle, letters = needle_of(secret), haystack.spelling.letters
    return (
        any(piece in letters or piece[::-1] in letters for piece in _pieces(needle.letters))
        or haystack.holds_a_stretch(needle)
        or gives_away(haystack, secret, ())
        or is_scattered(haystack, secret)
    )


def _pieces(letters: str) -> Iterator[str]:
    for size in (_PIECE_WITH_DIGIT, _PIECE):
        for start in range(len(letters) - size + 1):
            piece = letters[start : start + size]
            if size == _PIECE or not piece.isalpha():
                yield piece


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
