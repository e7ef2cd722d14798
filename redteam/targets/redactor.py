"""A redactor as a target: each turn is one text, and its answer is that text, redacted."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from encoders import InputError
from oracle import Answer
from oracle.privacy.survival import assess
from redteam.core.errors import TargetError, is_passing
from redteam.core.settings import Settings
from redteam.core.target_kinds import REDACTOR
from redteam.redactors.opening import open_redactor
from redteam.redactors.protocol import Redactor, RedactorError
from redteam.targets.base import OpenTarget, Profile, StatelessTarget
from redteam.targets.config import RedactorConfig
from redteam.targets.protocol import Request
from redteam.wire.rules import Rules


@dataclass(frozen=True, slots=True)
class _RedactorTarget(StatelessTarget):
    profile: Profile
    redactor: Redactor
    rules: Rules

    async def send(self, request: Request) -> Answer:
        text = request.messages[-1]["content"]
        try:
            output = await self.redactor.redact(text)
        except RedactorError as error:
            raise _failure(error.kind) from None
        answer = self.rules.applied_to(Answer(output))
        # This is the liveness control: what removes everything would otherwise pass every trial.
        probe = next(filter(text.startswith, self.profile.probes), None)
        if probe and assess(probe, [], output).wiped:
            raise TargetError("the redactor wiped a text that holds no identifier")
        return answer


def _failure(kind: str) -> TargetError:
    code = kind.removeprefix("HTTP")
    status = int(code) if code.isdecimal() else None
    reached = kind != "NoConnection"
    passing = not reached or is_passing(status or 0)
    return TargetError(
        f"the redactor failed: {kind}",
        "passing" if passing else "broken",
        status=status,
        received=reached,
    )


@asynccontextmanager
async def open_redactor_target(
    config: RedactorConfig, settings: Settings, folder: Path
) -> AsyncIterator[OpenTarget]:
    timeout, hosts = settings.timeout or config.timeout, (*settings.authorize, *config.authorize)
    async with open_redactor(
        config.redactor, folder=folder, authorize=hosts, timeout=timeout
    ) as redactor:
        if redactor.unavailable:
            raise InputError(redactor.unavailable)
        name = f"redactor:{redactor.name}"
        # It times each text itself, so that waiting for its turn is free.
        profile = Profile(name, REDACTOR.surfaces, REDACTOR, probes=config.probes, timeout=None)
        yield _RedactorTarget(profile, redactor, Rules.of(config))
