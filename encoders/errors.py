"""The root of the exception tree. It lives in the lowest package so that all five share it."""


class InputError(ValueError):
    """Wrong usage or bad input. The message says what is wrong, where, and what to do."""


class LimitError(InputError):
    """Input past a stated limit of size or depth."""
