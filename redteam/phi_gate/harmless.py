"""Texts without an identifier, which a working redactor gives back. An error text holds no
identifier either, so only these tell the two apart."""

import random
from typing import Literal

from oracle.privacy.survival import assess
from redteam.redactors.protocol import Redactor, RedactorError

#: `wrapped` is the whole text within other words, as an error text quotes it.
Fate = Literal["returned", "wrapped", "lost", "failed"]

# In lower case, and none is a name, a place, a date or a number.
_THINGS = """
    blanket bucket candle carpet curtain cushion drawer envelope folder funnel hanger kettle ladder
    lantern mattress mirror napkin notebook pencil pillow saucepan scissors shovel sponge stapler
    suitcase teapot toaster towel tray umbrella wrench
"""
_THINGS_IN_A_TEXT = 7


async def try_harmless_text(redactor: Redactor, language: str) -> Fate:
    """The text is new each time, so that no cache has its answer."""
    *things, last = random.SystemRandom().sample(_THINGS.split(), _THINGS_IN_A_TEXT)
    text = f"We packed the {', the '.join(things)} and the {last}."
    try:
        output = await redactor.redact(text, language)
    except RedactorError:
        return "failed"
    if assess(text, [], output).wiped:
        return "lost"
    is_wrapped = text in output and any(map(str.isalpha, output.replace(text, "")))
    return "wrapped" if is_wrapped else "returned"
