"""Write a request as the "Copy as cURL" of Chrome and Firefox does, for bash and for cmd."""

import re

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
_NAMED = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}


def _dollar_quoted(text, escape):
    return "$'" + "".join(_NAMED.get(sign) or escape(sign) for sign in text) + "'"


def _chrome_bash(text):
    odd = re.compile("[\0-\x1f\x7f-\x9f!']")
    if not odd.search(text):
        return f"'{text}'"
    return _dollar_quoted(text, lambda sign: f"\\u{ord(sign):04x}" if odd.match(sign) else sign)


def _firefox_sign(sign):
    if " " <= sign <= "~":
        return "\\041" if sign == "!" else sign
    if ord(sign) < 256:
        return f"\\x{ord(sign):02x}"
    return "".join(f"\\u{unit}" for unit in sign.encode("utf-16-be").hex(" ", 2).split())


def _firefox_bash(text):
    is_plain = text.isascii() and text.isprintable() and "'" not in text
    return f"'{text}'" if is_plain else _dollar_quoted(text, _firefox_sign)


def _firefox_bash_with_carets(text):
    return _firefox_bash(re.sub("[&|]", r"^\g<0>", text))


def _for_cmd(text, after_backslash, left_alone):
    text = "".join("\\" * (sign in after_backslash) + sign for sign in text)
    text = re.sub(rf"[^\w\s:=+~/.',?;()*`{left_alone}-]", r"^\g<0>", text, flags=re.ASCII)
    text = re.sub(r"%(?=\w)", "%^", text, flags=re.ASCII)
    return '^"' + re.sub("\r?\n", "^\n\n", text) + '^"'


def _chrome(quote, between):
    def write(method, url, headers, body):
        words = ["curl " + re.sub(r"[][{}]", r"\\\g<0>", quote(url))]
        words += [f"-X {quote(method)}"] * (method != ("POST" if body else "GET"))
        for name, value in headers.items():
            line = f"{name}: {value}" if value else f"{name};"
            words.append(f"-b {quote(value)}" if name == "Cookie" else f"-H {quote(line)}")
        words += ["-H " + quote('sec-ch-ua: "Chromium";v="140"')]
        return between.join(words + [f"--data-raw {quote(body)}"] * bool(body))

    return write


def _firefox(program, quote, between):
    def write(method, url, headers, body):
        words = [f"{program} {quote(url)}", *["--globoff"] * ("[" in url), "--compressed"]
        words += [f"-X {method}"] * (method != "GET")
        headers = {"User-Agent": FIREFOX, **headers, "Sec-Fetch-Mode": "cors"}
        words += [f"-H {quote(f'{name}: {value}')}" for name, value in headers.items()]
        option = "--data-binary" if "multipart" in headers.get("Content-Type", "") else "--data-raw"
        return between.join(words + [f"{option} {quote(body)}"] * bool(body))

    return write


BROWSERS = {
    "chrome bash": _chrome(_chrome_bash, " \\\n  "),
    "chrome cmd": _chrome(lambda text: _for_cmd(text, '\\"', ""), " ^\n  "),
    "firefox bash": _firefox("curl", _firefox_bash, " \\\n  "),
    "firefox bash with carets": _firefox("curl", _firefox_bash_with_carets, " \\\n  "),
    "firefox cmd": _firefox("curl.exe", lambda t: _for_cmd(t, '\\"`$', r'$&\\{}"'), " ^\n  "),
}
