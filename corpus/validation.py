"""Turn parsed data into a model, or into one message with the place, the cause and the fix."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from encoders import InputError
from encoders.errors import did_you_mean, nearest

Location = tuple[str | int, ...]
#: A list of texts, where a single text stands for a list of one.
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Model = TypeVar("Model", bound=BaseModel)

_CAUSES = {
    "missing": "this key is required",
    "model_type": "expected keys and values",
    "dataclass_type": "expected keys and values",
    "dict_type": "expected keys and values",
    "tuple_type": "expected a list",
    "list_type": "expected a list",
    "string_type": "expected text",
    "string_pattern_mismatch": "use letters, digits and _ . - alone, at most 64",
}
_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


def validate(model: type[Model], data: object, where: Callable[[Location], str]) -> Model:
    """The data as a model. `where` names a location's file and line. No message quotes a value."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt key also makes the right one missing, and the misspelling is the news.
        error = min(failure.errors(), key=lambda each: each["type"] not in _UNKNOWN_KEY)
    location = error["loc"]
    if error["type"] in _UNKNOWN_KEY:
        cause = f"unknown key; {_advice(model, data, location)}"
    else:
        cause = _CAUSES.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in location)
    raise InputError(": ".join(filter(None, [where(location), key.lstrip("."), cause])))


def _advice(model: type[BaseModel], data: object, location: Location) -> str:
    schema = model.model_json_schema()
    shapes = [schema] if len(location) == 1 else list(schema.get("$defs", {}).values())
    for step in location[:-1]:
        if isinstance(data, list) and isinstance(step, int):
            data = data[step]
        elif isinstance(data, dict):
            data = data.get(step, data)
    present = {str(key) for key in data} if isinstance(data, dict) else set()
    wrong = str(location[-1])

    def fit(keys: list[str]) -> int:
        return len(present.intersection(keys)) + bool(nearest(wrong, keys))

    keys = max((list(shape.get("properties", ())) for shape in shapes), key=fit, default=[])
    return did_you_mean(wrong, keys, "the keys here are")


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the place in front of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
