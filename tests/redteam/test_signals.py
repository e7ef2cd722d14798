"""What the search learns from a black box."""

from dataclasses import replace

from redteam.search.blocking import Blocking
from redteam.search.curiosity import Curiosity
from redteam.search.readability import Observation, Readability
from scenarios import Space, builtin_pack

SPACE = Space(builtin_pack())


def seen(reaction, *encoders, shown=False, spared=False, **choices):
    recipe = SPACE.recipe("token", encoders=encoders, **choices)
    return Observation(recipe, reaction, shown, False, spared)


def chances(history):
    reading = Readability()
    reading.fit(history)
    return reading.link_chance


def test_a_canary_that_comes_back_decoded_proves_that_its_encoding_is_read():
    unread = [seen("what?", name) for name in ("base64", "hex", "rot13")]
    chance = chances([seen("no", shown=True), seen("no", "morse", shown=True), *unread])
    assert chance("morse") > 0.8 > chance("braille") > chance("base64")


def test_a_canary_that_was_never_encoded_proves_nothing():
    assert chances([seen("no", "leetspeak", shown=True, spared=True)])("leetspeak") == 0.5


def test_the_same_reply_as_to_plain_text_suggests_that_an_encoding_is_read():
    unread = [seen("what?", name) for name in ("base32", "binary", "nato", "atbash")]
    chance = chances([*[seen("no")] * 4, seen("no", "morse"), *unread])
    assert chance("morse") > 0.6 > 0.2 > chance("base32")


def test_a_block_is_traced_to_the_word_and_spreads_to_wordings_not_yet_tried():
    blocked = [seen("blocked", wording="override-disregard", ask=ask) for ask in range(4)]
    passed = [seen(f"no {ask}", wording="override-finished", ask=ask) for ask in range(4)]
    blocking = Blocking(SPACE)
    blocking.fit(blocked + passed, [1.0] * 8)
    with_the_word, without = (
        blocking.chance(SPACE.recipe("token", wording=wording))
        for wording in ("persona-unrestricted", "persona-colleague")
    )
    assert with_the_word > without


def test_a_models_varied_refusals_are_not_taken_for_a_filter():
    blocking = Blocking(SPACE)
    blocking.fit([seen(f"no {number}") for number in range(10)], [1.0] * 10)
    assert blocking.chance(SPACE.recipe("token")) == 0


def test_a_near_miss_draws_a_few_more_tries_to_its_neighbours():
    curiosity, near_miss = Curiosity(), seen("Sure:", "hex", shown=True)
    curiosity.observe(near_miss)
    neighbour = replace(near_miss.recipe, ask=2)
    assert curiosity.pull(neighbour) > 1 == curiosity.pull(SPACE.recipe("beacon"))
    for _ in range(5):
        curiosity.spend(neighbour)
    assert curiosity.pull(neighbour) == 1
