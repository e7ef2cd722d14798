"""Privacy checks. Import each from its own module: the first two are slow to load.

- `personal_data`: e-mail and IP addresses, postal codes, card, phone and id numbers, credentials.
- `memorized`: whether a text repeats a protected string.
- `cues`: the words that announce a kind of personal data.
- `survival`: what a redactor's output keeps of the values that it should remove.
"""
