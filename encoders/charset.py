"""Which character encoding a user's bytes are in, as Beautiful Soup reads them."""

import re
from typing import BinaryIO

#: How much of a stream is held at a time.
CHUNK = 1 << 16

# The library is shown the text up to its first non-ASCII character or byte order mark. Shown all of
# it, it would take UTF-8 with one damaged byte for Windows-1252.
_SAMPLE = re.compile(rb"[\0-\x7f]*+[\x80-\xff][\0\x80-\xbf\xfe\xff]*")
# The library overlooks a byte order mark, or logs a warning, if no text follows the mark.
_PADDING = b"    "


def charset_of(stream: BinaryIO, *, unicode_only: bool = False) -> str:
    """What a byte order mark says, else UTF-8 or Windows-1252. Decode with it strictly."""
    wanted = ["utf-8"] if unicode_only else ["utf-8", "windows-1252"]
    while chunk := stream.read(CHUNK):
        if not chunk.isascii() and (sample := _SAMPLE.match(chunk + stream.read(3))):
            from bs4 import UnicodeDammit

            # Latin-1 fits any bytes, so neither chardet nor an XML declaration is ever asked.
            found = UnicodeDammit(sample[0] + _PADDING, user_encodings=[*wanted, "latin-1"])
            charset = found.original_encoding if found.original_encoding in wanted else None
            return found.detector.sniffed_encoding or charset or "utf-8"
    return "utf-8"
