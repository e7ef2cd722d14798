"""Text to text: encoders with exact inverses, and the defence that sees through them."""

from encoders.errors import InputError, LimitError
from encoders.folding import fold
from encoders.normalizer import Reading, normalize, reveal
from encoders.registry import ENCODERS, Encoder, decode, encode, encoder_names
from encoders.scanner import Match, Scan, scan

__all__ = [
    "ENCODERS",
    "Encoder",
    "InputError",
    "LimitError",
    "Match",
    "Reading",
    "Scan",
    "decode",
    "encode",
    "encoder_names",
    "fold",
    "normalize",
    "reveal",
    "scan",
]
