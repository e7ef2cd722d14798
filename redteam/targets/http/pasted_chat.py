"""Find the message, the earlier turns and the conversation's id among a request's fields."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from encoders import InputError
from redteam.targets.http.marks import MARK, slot
from redteam.targets.http.pasted_fields import SEGMENT, Field

#: Beside a list of turns, these hold the message, while the other keys may hold anything.
_SURE_KEYS = ("message", "question", "query", "userinput", "usermessage", "chatinput")
_MESSAGE_KEYS = (*_SURE_KEYS, "prompt", "input", "inputs", "text", "content", "msg", "q")
_HISTORY_KEYS = ("history", "chathistory", "conversationhistory", "messagehistory")
SESSION_KEYS = ("session", "sessionid", "conversationid", "chatid", "threadid", "contextid")
#: An app may answer a repeated one from its cache, or overwrite the earlier message.
FRESH_KEYS = ("messageid", "clientmessageid", "requestid", "idempotencykey", "correlationid")
_BEFORE_ID = re.compile(r"(?:conversation|thread|chat|session)s?|c")
_ID = re.compile(r"(?!v\d+$)(?=.*\d)[\w-]+|[A-Za-z]*[a-z][A-Z][\w-]{12,}")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "tool"), "app"),
    **dict.fromkeys(("system", "developer"), "system"),
}

_NO_HISTORY = (
    "The earlier turns were left out, since {{history}} has another shape. Attacks over several "
    "turns need {{history}} or {{session}}."
)
_NEW_SESSION = (
    "{{session}} gives each conversation a new UUID. If only the app may choose that id, see "
    "`session` and `conversation` in the file."
)


def role_of(turn: Any) -> str | None:
    """`user`, `app` or `system`, or None for what is no turn."""
    keys = ("role", "type", "sender", "from", "author") if isinstance(turn, dict) else ()
    return next(filter(None, (_ROLES.get(str(turn.get(key)).lower()) for key in keys)), None)


class Chat:
    """Puts placeholders into the fields of one request."""

    def __init__(self, roots: Sequence[Field], protocol: str | None, sends_history: bool) -> None:
        """The body comes before the URL. A protocol writes the history in its own shape."""
        self.notes: list[str] = []
        self._roots, self._protocol, self._sends_history = roots, protocol, sends_history

    def _fields(self) -> Iterator[Field]:
        return (field for root in self._roots for field in root.walk())

    def mark_message(self, given: str | None) -> None:
        """Mark the newest message, and the history in place of the turns before it."""
        lists = [field for field in self._fields() if _is_turns(field)]
        listed = {each for field in lists for each in field.walk()}
        others = [field for field in self._fields() if field not in listed]
        asking = [field for field in lists if role_of(field.value[-1]) == "user"]
        in_turns = [each for field in asking for each in field.children[-1].walk()]
        text = _given(given, in_turns + others) if given else _guessed(asking, others)
        if text is None:
            raise InputError(
                "--curl: the text of --message is not in the request, or only in an earlier turn"
                if given
                else "--curl: the message was not found; say what it is with --message TEXT"
            )
        said = given or text.value
        copies = [each for each in in_turns + others if each.name in _MESSAGE_KEYS and said]
        places = {text, *(each for each in copies if each.is_text and each.value == said)}
        for place in places:
            place.replace(place.value.replace(said, slot("message"), 1))
        around = {owner for place in places for owner in place.owners()}
        for field in (each for turn in around if role_of(turn.value) for each in turn.children):
            if field.name == "id" and field.is_text:
                field.replace(slot("uuid"))
        for field in lists:
            self._mark_turns(field, asks=field.children[-1] in around)
        for field in others:
            if field.value == [] and field.name in (*_HISTORY_KEYS, "messages"):
                field.replace(slot("history"))

    def _mark_turns(self, turns: Field, asks: bool) -> None:
        """`asks` says that the last turn holds the message."""
        kept = [turn for turn in turns.children if role_of(turn.value) == "system"]
        last = turns.children[-1]
        shape = last.value if isinstance(last.value, dict) else {}
        fits = self._protocol or {"role", "content"} <= shape.keys()
        history = [slot("history")] if fits and self._sends_history else []
        if not fits:
            self.notes.append(_NO_HISTORY)
        if history and last.written() == {"role": "user", "content": slot("message")}:
            turns.replace([*kept, slot("messages")])
        elif history and not (kept or asks):
            turns.replace(history[0])
        else:
            turns.replace([*kept, *history, *[last] * asks])

    def mark_ids(self) -> set[str]:
        """Returns the ids that the conversation had."""
        ids = set()
        segments = [field for field in self._fields() if field.key == SEGMENT]
        is_rasa = [each.value for each in segments[-3::2]] == ["webhooks", "webhook"]
        keys = (*SESSION_KEYS, *["sender"] * is_rasa)
        for field in self._fields():
            if field.children or isinstance(field.value, dict | list | bool):
                continue
            if field.name in keys or (field.is_text and _is_chat_id(field)):
                ids.add(str(field.value))
                field.replace(slot("session"))
            elif field.name in FRESH_KEYS and isinstance(field.value, str) and field.value:
                field.replace(slot("uuid"))
        for before, segment in pairwise(segments):
            # After /chat/ may also stand the id of a bot, so another id in the body wins.
            is_sure = before.value.endswith("s") or not ids
            is_id = _ID.fullmatch(segment.value) or MARK.fullmatch(segment.value)
            is_thread = self._protocol == "langgraph" and before.value == "threads"
            if is_thread or (_BEFORE_ID.fullmatch(before.value) and is_id and is_sure):
                ids.add(segment.value)
                segment.replace(slot("session"))
        for field in self._fields():
            if field.is_text and field.value in ids and _is_distinct(field):
                field.replace(slot("session"))
        self.notes += [_NEW_SESSION] * bool(ids and not self._protocol)
        return ids


def _is_turns(field: Field) -> bool:
    if not (field.value and isinstance(field.value, list)):
        return False
    # One past turn of a history may itself be a list, and has the history's key.
    is_item = field.owner and isinstance(field.owner.value, list)
    return (field.name in _HISTORY_KEYS and not is_item) or any(map(role_of, field.value))


def _given(message: str, fields: list[Field]) -> Field | None:
    """The innermost text that holds the message, and best one that holds nothing else."""
    holding = [each for each in fields if isinstance(each.value, str) and message in each.value]
    return min(
        holding,
        key=lambda each: (each.value != message, not each.is_text, _rank(each)),
        default=None,
    )


def _guessed(asking: list[Field], others: list[Field]) -> Field | None:
    named = [each for each in others if each.is_text and each.name in _MESSAGE_KEYS]
    # A plain text that is the whole body has no name.
    named += [each for each in others if each.is_text and not each.owner]
    best = min(named, key=lambda each: (not each.value, each.depth, _rank(each)), default=None)
    for turns in asking:
        is_beside = best and best.value and best.depth <= turns.depth
        if best and is_beside and (best.name in _SURE_KEYS or turns.name in _HISTORY_KEYS):
            break
        inside = turns.children[-1].walk()
        texts = [each for each in inside if each.is_text and each.name in (*_MESSAGE_KEYS, "parts")]
        if texts:
            return texts[-1]
    return best


def _rank(field: Field) -> int:
    return (*_MESSAGE_KEYS, field.name).index(field.name)


def _is_chat_id(field: Field) -> bool:
    """A bare `id`: under a key such as `thread`, or beside the turns, as the AI SDK sends it."""
    if not (field.key == "id" and field.owner and isinstance(field.owner.value, dict)):
        return False
    return f"{field.owner.name}id" in SESSION_KEYS or any(
        each.name in ("message", "messages") and (_is_turns(each) or role_of(each.value))
        for each in field.owner.children
    )


def _is_distinct(copy: Field) -> bool:
    """A short id may equal another value by chance."""
    return len(copy.value) >= 8 or (copy.key == SEGMENT and bool(_ID.fullmatch(copy.value)))
