"""The hard limit on requests. The strategist plans within the budget; retries make this needed."""


class Ledger:
    def __init__(self, left: int, kept_for_controls: int) -> None:
        self._left = left
        self._kept = kept_for_controls

    def take(self, requests: int, control: bool) -> bool:
        if requests > self._left - (0 if control else self._kept):
            return False
        self._left -= requests
        return True

    def give_back(self, requests: int) -> None:
        self._left += requests
