"""Keep text from a target or a user from acting on a terminal."""


def inert(text: str) -> str:
    """Spell out control, format and other unprintable characters; keep new lines and tabs."""
    return "".join(
        sign if sign.isprintable() or sign in "\n\t" else ascii(sign)[1:-1] for sign in text
    )
