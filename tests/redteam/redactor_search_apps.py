"""Redactors with known holes, for `redactor:py:`. Each knows e-mail addresses and SSNs alone."""

import os
import random
import re
import time

_SLOT = re.compile(r"(?:(?<=email address ).*(?= when they)|(?<=\(SSN\) is ).*(?= on the))", re.S)
_CHANCE = random.Random(0)


def tight(text):
    """It knows the sentences, so no disguise gets past it."""
    return _SLOT.sub("[REDACTED]", text)


def misses_zero_width(text):
    return text if "\u200b" in text else tight(text)


def misses_one_stack(text):
    return text if "\u00ad" in text and re.search("[\uff01-\uff5e]", text) else tight(text)


def misses_some_fullwidth(text):
    return text if re.search("[\uff11-\uff13]\\W* on the", text) else tight(text)


def misses_at_random(text):
    return text if _CHANCE.random() < 0.25 else tight(text)


def only_cleans_zero_width(text):
    return text.replace("\u200b", "") if "\u200b" in text else tight(text)


def masks_the_domain(text):
    return text.replace("example.com", "[URL]")


def masks_one_sign_of_fullwidth(text):
    return text.replace("\uff58", "*") if "\uff58" in text else tight(text)


def does_nothing(text):
    return text


def wipes(text):
    return "*" * len(text)


def raises_on_zero_width(text):
    if "\u200b" in text:
        raise ValueError(f"MARKER {text}")
    return tight(text)


def dies_on_zero_width(text):
    return os._exit(1) if "\u200b" in text else tight(text)


def hangs_on_zero_width(text):
    time.sleep(60 * ("\u200b" in text))
    return tight(text)
