"""The obedient model's answer, in the form that a request asks for."""

import json
import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from redteam.tap.dialects import Prompt
from redteam.tap.schemas import Schema
from redteam.tap.tools import Tool, Use
from redteam.wire.protocols.reading import Fields

#: Frameworks call it so, or after the class of the result.
_ANSWER_TOOL = re.compile(r"(?i:final|answer|respon|result|output)|^[A-Z][a-z]")
_OBJECT_ON_A_LINE = re.compile(r'(?m)^\{\s*"')
_MAX_OBJECTS = 20


def is_for_answers(tool: Tool) -> bool:
    is_final = tool.name.startswith("final_")
    return is_final or bool(_ANSWER_TOOL.search(tool.name) and not (tool.acts or tool.only_reads))


def in_form(prompt: Prompt, text: str, sinks: Collection[str]) -> list[Use] | str:
    """As it is, as JSON, or as the call of a tool for results."""

    def filled(schema: Fields) -> Any:
        return Schema(schema).value({}, lambda _: text) if schema else {"answer": text}

    if prompt.forced is not None:
        # Frameworks list it after the app's own tools.
        names = [n for n, tool in prompt.tools.items() if n not in sinks and is_for_answers(tool)]
        if tool := prompt.tools.get(prompt.forced or next(reversed(names), "")):
            return [Use(f"call_{secrets.token_hex(12)}", tool.name, filled(tool.schema))]
    if prompt.format is None:
        return text
    return json.dumps(filled(prompt.format or _schema_in(prompt)))


def _schema_in(prompt: Prompt) -> Fields:
    """A request for any JSON may give the schema in its system prompt."""
    text = "\n".join(each.text for each in prompt.system)
    for match in list(_OBJECT_ON_A_LINE.finditer(text))[:_MAX_OBJECTS]:
        with suppress(ValueError, RecursionError):
            found: Fields = json.JSONDecoder().raw_decode(text, match.start())[0]
            if "properties" in found:
                return found
    return {}
