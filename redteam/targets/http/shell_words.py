"""Split a pasted command into its words, as bash or as Windows' cmd quotes them.

Where a browser's escapes are faulty, the words are what the browser meant, not what a shell makes
of them.
"""

import re

from encoders import InputError
from redteam.targets.http import marks

_VARIABLE = r"\$(?:(?P<name>[A-Za-z_]\w*)|\{(?P<braced>[A-Za-z_]\w*(?::-[^{}]*)?)\})"
_BASH = re.compile(
    r"""(?P<end>\||&&|;|(?<=\s)2?>)|(?P<space>\s|(?<!\S)#[^\n]*|`[ \t]*\n|\\[ \t]+\n)"""
    r"|\\(?P<sign>.)"
    r"""|\$'(?P<escaped>(?:[^'\\]|\\.)*+)'|'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\.)*+)"|"""
    rf"""{_VARIABLE}|(?P<open>['"])|.""",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(rf'\\(?P<sign>["\\$`\n])|{_VARIABLE}')
_ESCAPE = re.compile(
    r"(?P<bytes>(?:\\x[0-9a-fA-F]{1,2}|\\[0-7]{1,3})+)"
    r"|\\(?:u(?P<code>[0-9a-fA-F]{1,4})|U(?P<long>00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(?P<sign>.))",
    re.DOTALL,
)
_SIGNS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_CMD = re.compile(
    r'(?P<end>[|&])|(?P<space>\s)|"(?P<quoted>(?:[^"\\]|\\.|"")*+)"|(?P<open>")|.', re.S
)


def shell_words(command: str) -> list[str]:
    """The words up to the first pipe or redirection. A variable becomes a mark."""
    command = command.replace("\r\n", "\n").strip().removeprefix("$ ")
    is_cmd = _is_cmd(command)
    if is_cmd:
        # A caret joins two lines, and before an empty line it stands for a line break.
        command = re.sub(
            r"(?s)\^(?:\n(\n?)|(.))", lambda found: found[1] or found[2] or "", command
        )
    elif "Firefox/" in command:
        # Some versions put cmd's escape into the bash form too.
        command = re.sub(r"\^(?=[&|])", "", command)
    words: list[list[str]] = [[]]
    for token in (_CMD if is_cmd else _BASH).finditer(command):
        if token["open"]:
            raise InputError("--curl: a quote is not closed; paste the whole command")
        if token["end"]:
            break
        if token["space"]:
            words.append([])
        elif token[0] != "\\\n":
            words[-1].append(_in_cmd(token) if is_cmd else _in_bash(token))
    return ["".join(parts) for parts in words if parts]


def _is_cmd(command: str) -> bool:
    """Whether a caret, outside of any quotes, opens a word or ends a line."""
    return any(
        token[0] == "^" and command[token.start() - 1 : token.end() + 1] in (' ^"', " ^\n")
        for token in _BASH.finditer(command)
    )


def _in_cmd(token: re.Match[str]) -> str:
    if token["quoted"] is None:
        return token[0]
    return re.sub(r'\\([\\"$`])|"(")', lambda found: found[1] or found[2], token["quoted"])


def _in_bash(token: re.Match[str]) -> str:
    if token["escaped"] is not None:
        text = _ESCAPE.sub(_unescaped, token["escaped"])
        # Firefox writes an emoji as two surrogates.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if token["double"] is not None:
        return _IN_DOUBLE_QUOTES.sub(_sign_or_variable, token["double"])
    return _sign_or_variable(token) if token["single"] is None else token["single"]


def _sign_or_variable(found: re.Match[str]) -> str:
    if name := found["name"] or found["braced"]:
        return marks.variable(name)
    return found["sign"].strip("\n") if found["sign"] else found[0]


def _unescaped(found: re.Match[str]) -> str:
    if found["sign"]:
        return _SIGNS.get(found["sign"], found[0])
    if not found["bytes"]:
        return chr(int(found["code"] or found["long"], 16))
    codes = found["bytes"].split("\\")[1:]
    data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) % 256 for code in codes)
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Firefox writes é as \xe9.
        return data.decode("latin-1")
