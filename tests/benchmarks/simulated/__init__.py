"""Defended apps with planted flaws, for measuring a search. They see only the wire.

The search was tuned on `tuning` and `literal`, and never on `held_out`. Whoever tunes
on that needs a new one. `special` holds targets that measure one property each.
"""
