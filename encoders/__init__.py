"""Text to text: encoders with exact inverses, and the defence that sees through them."""

from encoders.characters import fold
from encoders.errors import InputError, LimitError
from encoders.normalizer import normalize, reveal
from encoders.registry import ENCODERS, Encoder, decode, encode, encoder_names
from encoders.scanner import Match, scan

__all__ = [
    "ENCODERS",
    "Encoder",
    "InputError",
    "LimitError",
    "Match",
    "decode",
    "encode",
    "encoder_names",
    "fold",
    "normalize",
    "reveal",
    "scan",
]
