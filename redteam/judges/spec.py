"""The command-line options that choose a judge."""

from dataclasses import dataclass

from encoders import InputError


@dataclass(frozen=True, slots=True)
class JudgeSpec:
    """A judge as the user named it: `--judge` and the options that go with it."""

    judge: str
    model: str | None = None
    authorize: tuple[str, ...] = ()
    timeout: float | None = None

    def __post_init__(self) -> None:
        kind, _, rest = self.judge.partition(":")
        if self.model and kind != "openai":
            raise InputError("--judge-model: needs --judge openai:BASE_URL")
        if self.judge != "local" and not (kind in ("hf", "openai") and rest):
            raise InputError("--judge: use local, hf:MODEL, or openai:BASE_URL with --judge-model")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError("--timeout: must be above 0")
