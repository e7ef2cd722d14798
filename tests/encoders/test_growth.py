import tracemalloc

import pytest

from encoders import LimitError, decode, encode


def test_a_chain_that_would_pass_the_limit_is_refused_before_the_text_has_grown():
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="limit of 50,000,000 characters"):
            encode("hello", *["binary"] * 12)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize("names", [["binary"] * 4, ["base64"] * 12, ["rot13", "morse", "tags"]])
@pytest.mark.parametrize("text", ["", "hello", "Zoë " * 20])
def test_a_long_chain_within_the_limit_keeps_its_inverse(text, names):
    assert decode(encode(text, *names), *names) == text
