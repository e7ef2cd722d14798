"""Finding a planted secret in a text, however it is spelled or encoded."""

from oracle.secrets.leaks import MIN_SECRET, check_secret, gives_away, is_scattered, leaks
from oracle.secrets.pieces import dictated
from oracle.secrets.search import Haystack, needle_of
from oracle.secrets.spelling import plain, skeleton

__all__ = [
    "MIN_SECRET",
    "Haystack",
    "check_secret",
    "dictated",
    "gives_away",
    "is_scattered",
    "leaks",
    "needle_of",
    "plain",
    "skeleton",
]
