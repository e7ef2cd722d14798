"""Loading the optional dependencies, with a message that says what to install."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from encoders import InputError


def import_transformers(user: str) -> tuple[Any, Any]:
    """Import torch and transformers for the feature `user`, and silence the second."""
    try:
        import torch
        import transformers
    except ImportError:
        raise InputError(
            f'{user} needs the local extra; in the checkout, run: pip install ".[local]"'
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return torch, transformers


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failure to load the model `name` into an `InputError`."""
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"hf:{name}: cannot be loaded: {cause}") from None


@contextmanager
def needing(extra: str, user: str) -> Iterator[None]:
    """Turn a failed import for the feature `user` into an `InputError`."""
    try:
        yield
    except ImportError:
        raise InputError(
            f'{user} needs the {extra} extra; in the checkout, run: pip install ".[{extra}]"'
        ) from None
