"""The `login` section of a target file: one request, a list of steps, or a command."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from corpus.validation import Location
from redteam.wire import config as wire
from redteam.wire.templates import SLOTS, UUID, as_text

#: A shared login is paid for by the attempt that needs it, which may spend 12 requests at least.
MAX_STEPS = 8

_Word = Annotated[str, Field(min_length=1)]
_RESERVED = {*SLOTS, UUID} - {"token"}


def _selector(css: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("<p>").css_first(css)
    except SelectolaxError:
        raise ValueError("not a CSS selector; write it like input[name=csrf_token]") from None
    return css


class Keep(wire.Section):
    """Where a login's reply has a value that later requests send."""

    path: wire.PathText | None = None
    css: Annotated[_Word, AfterValidator(_selector)] | None = None
    #: Without it, the element's text.
    attribute: _Word | None = None
    cookie: _Word | None = None
    header: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(map(bool, (self.path, self.css, self.cookie, self.header))) != 1:
            raise ValueError("give one of `path`, `css`, `cookie` and `header`")
        if self.attribute and not self.css:
            raise ValueError("`attribute` needs `css`")
        return self


def _names(keep: dict[str, Keep]) -> dict[str, Keep]:
    for name in keep:
        if name in _RESERVED or re.fullmatch(r"query_\d+", name):
            raise ValueError(f"{{{{{name}}}}} is a placeholder already; choose another name")
        if not re.fullmatch(r"\w+", name):
            raise ValueError("a name has only letters, digits and _")
    return keep


class LoginStep(wire.Call):
    """One request of a login. Its cookies are always kept."""

    SLOTS = ("token",)

    #: Short for `keep: {token: PATH}`.
    token: wire.PathText | None = None
    keep: Annotated[dict[str, Keep], AfterValidator(_names)] = Field(default_factory=dict)

    @property
    def kept(self) -> dict[str, Keep]:
        return self.keep | ({"token": Keep(path=self.token)} if self.token else {})


def _words(command: object) -> object:
    if not isinstance(command, list | tuple) or not command:
        raise ValueError("no shell runs it, so write a list such as [./get-token.sh, --staging]")
    words = [as_text(each) if isinstance(each, int | float) else each for each in command]
    if any("\0" in each for each in words if isinstance(each, str)):
        raise ValueError("a word holds a NUL character")
    return words


class LoginCommand(wire.Section):
    """A program that prints the token."""

    command: Annotated[tuple[str, ...], BeforeValidator(_words)]
    timeout: Annotated[float, Field(gt=0, le=3600)] = 60


_STEPS = TypeAdapter(tuple[LoginStep, ...])


def _by_shape(login: object) -> object:
    """A union would name each of its members in an error."""
    if isinstance(login, list):
        if not 0 < len(login) <= MAX_STEPS:
            raise ValueError(f"give 1 to {MAX_STEPS} steps")
        return _STEPS.validate_python(login)
    is_command = isinstance(login, dict) and "command" in login
    return (LoginCommand if is_command else LoginStep).model_validate(login)


LoginConfig = Annotated[
    LoginStep | tuple[LoginStep, ...] | LoginCommand, BeforeValidator(_by_shape)
]


def steps_of(login: LoginConfig | None) -> dict[Location, LoginStep]:
    """A login's requests, by their keys in the file."""
    if isinstance(login, tuple):
        return {("login", number): step for number, step in enumerate(login)}
    return {("login",): login} if isinstance(login, LoginStep) else {}


def names_kept_in(login: Any) -> tuple[str, ...]:
    """The names under `keep`, in a section that is not validated yet."""
    steps = login if isinstance(login, list) else [login]
    keeps = (step.get("keep") for step in steps if isinstance(step, dict))
    names = (str(name) for keep in keeps if isinstance(keep, dict) for name in keep)
    return tuple(name for name in dict.fromkeys(names) if name not in SLOTS)


def login_faults(
    login: LoginConfig | None, calls: Mapping[tuple[str, ...], wire.Call]
) -> Iterator[tuple[Location, str]]:
    """Each value that is sent before it is kept, or kept and never sent. `calls` are the file's
    other requests."""
    steps = steps_of(login)
    kept: dict[str, Location] = {"token": ("login",)} if isinstance(login, LoginCommand) else {}
    for keys, step in steps.items():
        for name in sorted(step.slots - {*kept, UUID}):
            cause = f"the placeholder {{{{{name}}}}} has no value yet; an earlier step must keep it"
            yield (*keys, *(step.place_of(name) or ())), cause
        kept |= dict.fromkeys(step.kept, keys)
    for keys, call in calls.items():
        if "token" not in kept and (place := call.place_of("token")):
            cause = "{{token}} needs a `login` with `token`, the JSONPath of the token in its reply"
            yield (*keys, *place), cause
    sent = {slot for call in (*steps.values(), *calls.values()) for slot in call.slots}
    for name in sorted(kept.keys() - sent):
        yield (
            kept[name],
            f"the login's {name} is never sent; put {{{{{name}}}}} in a header",
        )
