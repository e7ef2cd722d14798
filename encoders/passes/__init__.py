"""Passes: each finds one kind of disguised run in a text, and says how the run reads.

A pass is `(text, eager) -> edits`, in order and without overlap. A cautious pass reports only what
ordinary text would not hold. An eager one reports whatever can be read, for the scanner alone.
Every pass takes time linear in the text.
"""
