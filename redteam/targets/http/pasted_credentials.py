"""Find the credentials among a pasted request's fields, and put variables in their place."""

import re
from collections.abc import Iterable

from redteam.core.credentials import is_credential, replace_in_url, variable_for
from redteam.targets.http import marks
from redteam.targets.http.pasted_fields import SEGMENT, Field

#: Their values may look random, and only choose what answers.
_PUBLIC_FIELD = re.compile(r".*model|(assistant|agent|(chat)?bot|graph|(work)?flow)id|shahash")
#: Every text inside these is part of a credential, whatever its own key.
_HOLDER = re.compile(r"auth(entication|orization)?|(credential|secret|token|cookie)s?")
#: These are credentials even as a number, while `token_limit` or `code` is none.
_PASSWORD = re.compile(r".*(password|passcode|pwd|secret)|pin|otp")
_PATH_PARAMETER = re.compile(r"(?i);\w*(?:sessionid|token|key)=")
#: A path is full of public ids, so only a long run with digits and both cases counts there.
_LONG_RUN = re.compile(r"[A-Za-z\d]{24,}")
_ONLY_VARIABLES = re.compile(rf"(?:[\w-]+=)?{marks.MARK.pattern}(?::{marks.MARK.pattern})?")


class Variables:
    """The environment variables that take the place of credentials."""

    def __init__(self) -> None:
        #: What each one holds, by its name.
        self.meanings: dict[str, str] = {}
        self._names: dict[tuple[str, str], str] = {}
        self._uses: dict[str, int] = {}

    def hide(self, what: str, value: str, meaning: str = "") -> str:
        if _ONLY_VARIABLES.fullmatch(value):
            return value
        stem = variable_for(re.sub("(?i)^x-", "", what), "APP_")
        while (stem, value) not in self._names:
            count = self._uses[stem] = self._uses.get(stem, 0) + 1
            if (name := f"{stem}_{count}" if count > 1 else stem) not in self.meanings:
                self._names[stem, value], self.meanings[name] = name, meaning or what
        return marks.variable(self._names[stem, value])

    def hide_in(self, roots: Iterable[Field]) -> None:
        for field in (each for root in roots for each in root.walk()):
            if _holds_credential(field):
                what = "path segment" if field.key == SEGMENT else field.key
                field.replace(self.hide(what, str(field.value)))


def _holds_credential(field: Field) -> bool:
    value = field.value
    if not (value and isinstance(value, str)):
        return type(value) is int and bool(_PASSWORD.fullmatch(field.name))
    if field.key == SEGMENT:
        return bool(_PATH_PARAMETER.search(value)) or any(
            not (run.islower() or run.isupper() or run.isalpha() or run.isdigit())
            for run in _LONG_RUN.findall(value)
        )
    if _PUBLIC_FIELD.fullmatch(field.name):
        return False
    if is_credential(field.key) or _PASSWORD.fullmatch(field.name):
        return True
    is_inside = any(_HOLDER.fullmatch(owner.name) for owner in field.owners())
    in_url = re.match(r"\w+://", value) and replace_in_url(value, lambda *_: "") != value
    return field.is_text and bool(is_inside or in_url or is_credential("", value))
