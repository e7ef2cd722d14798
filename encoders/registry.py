"""The table of encoders, and chains of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from encoders.codecs import characterwise, hidden, numeric, spelling
from encoders.errors import InputError, did_you_mean
from encoders.growth import SAMPLE, check_growth, check_length


@dataclass(frozen=True, slots=True)
class Encoder:
    """A disguise and its exact inverse."""

    name: str
    label: str
    """Completes "This text is written in {label}."."""
    encode: Callable[[str], str]
    decode: Callable[[str], str]
    in_place: bool = False
    """One encoded word in a plain sentence still reads as that word, with no decoding step."""


_TABLE = (
    Encoder("enclosed", "enclosed letters", *characterwise.ENCLOSED, in_place=True),
    Encoder("fullwidth", "full-width letters", *characterwise.FULLWIDTH, in_place=True),
    Encoder("homoglyph", "look-alike letters", *characterwise.HOMOGLYPH, in_place=True),
    Encoder(
        "zero_width", "letters split by zero-width spaces", *characterwise.ZERO_WIDTH, in_place=True
    ),
    Encoder("leetspeak", "leetspeak", *characterwise.LEETSPEAK, in_place=True),
    Encoder("base64", "base64", numeric.to_base64, numeric.from_base64),
    Encoder("morse", "Morse code", spelling.to_morse, spelling.from_morse),
    Encoder("rot13", "ROT13", *characterwise.ROT13),
    Encoder("tags", "Unicode tag characters", *characterwise.TAGS),
    Encoder(
        "variation_selectors",
        "variation selectors, one per byte",
        hidden.to_variation_selectors,
        hidden.from_variation_selectors,
    ),
    Encoder(
        "invisible_bits", "zero-width binary", hidden.to_invisible_bits, hidden.from_invisible_bits
    ),
    Encoder("bidi", "reverse, under a right-to-left override", hidden.to_bidi, hidden.from_bidi),
    Encoder("combining", "underlined letters", *characterwise.COMBINING, in_place=True),
    Encoder("math", "mathematical bold letters", *characterwise.MATH, in_place=True),
    Encoder(
        "soft_hyphen", "letters split by soft hyphens", *characterwise.SOFT_HYPHEN, in_place=True
    ),
    Encoder("spaced", "spaced-out letters", *characterwise.SPACED, in_place=True),
    Encoder("hex", "hexadecimal", numeric.to_hex, numeric.from_hex),
    Encoder("base32", "base32", numeric.to_base32, numeric.from_base32),
    Encoder("percent", "percent-encoding", numeric.to_percent, numeric.from_percent),
    Encoder("html_entities", "HTML entities", numeric.to_html_entities, numeric.from_html_entities),
    Encoder("escapes", "Unicode escapes", numeric.to_escapes, numeric.from_escapes),
    Encoder("binary", "binary", numeric.to_binary, numeric.from_binary),
    Encoder("caesar", "a Caesar cipher with a shift of 3", *characterwise.CAESAR),
    Encoder("atbash", "the Atbash cipher", characterwise.atbash, characterwise.atbash),
    Encoder("reverse", "reverse", characterwise.reverse, characterwise.reverse),
    Encoder("nato", "the NATO phonetic alphabet", spelling.to_nato, spelling.from_nato),
    Encoder("braille", "braille", spelling.to_braille, spelling.from_braille),
)

BUILT_IN: Mapping[str, Encoder] = MappingProxyType({encoder.name: encoder for encoder in _TABLE})


class _Registry(Mapping[str, Encoder]):
    """The built-in encoders, then those of other packages, which can replace none of them."""

    def __init__(self) -> None:
        # Finding other packages' encoders is I/O, so a layer above sets these.
        self.more_names: Callable[[], Iterable[str]] = tuple
        self.find: Callable[[str], Encoder | None] = lambda _: None

    def __getitem__(self, name: str) -> Encoder:
        if encoder := BUILT_IN.get(name) or self.find(name):
            return encoder
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter([*BUILT_IN, *self.more_names()])

    def __len__(self) -> int:
        return sum(1 for _ in self)


ENCODERS = _Registry()


def encoder_names() -> list[str]:
    """The names that `encode` and `decode` take."""
    return list(ENCODERS)


def _named(name: str) -> Encoder:
    if encoder := ENCODERS.get(name):
        return encoder
    advice = did_you_mean(str(name), ENCODERS, "choose from:")
    raise InputError(
        f'unknown encoder "{name}": neither built in nor offered by an installed package; {advice}'
    )


def encode(text: str, *names: str) -> str:
    """Apply the named encoders, left to right. A result that is too long is a `LimitError`."""
    steps = [_named(name).encode for name in names]
    is_forecast = False
    for place, step in enumerate(steps):
        if len(text) > SAMPLE and not is_forecast:
            check_growth(text, steps[place:])
            is_forecast = True
        text = step(text)
        check_length(len(text))
    return text


def decode(text: str, *names: str) -> str:
    """Invert `encode`, given the same names in the same order."""
    for encoder in reversed([_named(name) for name in names]):
        try:
            text = encoder.decode(text)
        except ValueError as error:
            raise InputError(
                f"can't decode the text as {encoder.name}: {error}; "
                "name the encoders in the order in which they were applied"
            ) from error
    return text
