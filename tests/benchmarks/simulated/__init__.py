"""Defended apps with planted flaws, for measuring a search. They see only the wire.

`tuning` holds the targets to tune on, `held_out` those to leave unread until the tuning is over,
and `special` those that measure one property each. Import each from its own module.
"""
