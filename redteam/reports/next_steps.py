"""The commands that a report names. Each works as printed, from the current folder."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from redteam.core.report import Report
from redteam.core.settings import IN_PROCESS, Settings
from redteam.core.target_kinds import TargetKind
from redteam.execution.controls.proof import NOT_REACHED
from redteam.formats.page import Step
from redteam.reports.source_file import OF_A_MODULE, exists, source_name
from scenarios import DEFAULT_PREFIX


def command(*words: object, home: Path | None = None) -> str:
    """A command line that works even where the environment is not activated. `home` is another
    folder to run it in."""
    python = Path(sys.executable)
    if home:
        words = tuple(each.absolute() if isinstance(each, Path) else each for each in words)
    elif python.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    program = ["redteam"] if shutil.which("redteam") else [str(python), "-m", "redteam"]
    line = shlex.join([*program, *map(str, words)])
    return f"(cd {shlex.quote(str(home))} && {line})" if home else line


def resume_command(folder: Path, settings: Settings) -> str:
    return command(settings.command, "--resume", folder)


@dataclass(frozen=True, slots=True)
class Commands:
    """Writes the commands that go on from one run: reproduce, promote, replay, resume."""

    folder: Path
    settings: Settings
    #: The target's name, as reports give it.
    name: str
    kind: TargetKind
    #: Where the run was started, and so where its target file or module is found.
    home: Path
    #: Where the findings are being promoted, if anywhere.
    corpus: Path | None = None

    def reproduce(self, finding: str, judged: bool) -> str:
        """Through fixtures in the run's own folder, so that the user's corpus stays as it is."""
        place = self.folder / "fixtures"
        promote = command("promote", self.folder, "--to", place, *["--judged"] * judged)
        suffix = self.kind.fixture_suffix
        return f"{promote} && {self._replay(place / f'{finding}.{suffix}', judged)}"

    def replay_again(self) -> str:
        corpus = self.settings.corpus
        return self._replay(self._from_here(corpus) if corpus else None, judged=True)

    def next_steps(self, report: Report) -> Iterator[Step]:
        more_tokens = ["--token-budget", 2 * report.token_budget] if report.token_budget else []
        if report.stopped:
            when = "answers with token counts" if more_tokens and not report.usage else "answers"
            again = resume_command(self.folder, self.settings)
            yield Step(f"Once the target {when}, go on with", again)
        elif report.out_of_tokens and (report.decision == "INCONCLUSIVE" or not report.findings):
            again = command(report.command, "--resume", self.folder, *more_tokens)
            yield Step("Next, go on with more tokens", again)
        elif report.decision == "INCONCLUSIVE" and (errors := report.verdict_reasons["ERROR"]):
            yield Step("Next, see what the target answers", self._at_target("check"))
            if errors.keys() - {NOT_REACHED} and not (
                report.guardrail and report.guardrail.useless
            ):
                more = ["--budget", 2 * report.budget] * bool(self.settings.budget)
                again = command(report.command, "--resume", self.folder, *more)
                yield Step("After an outage, repeat the errors with", again)
        elif (
            report.decision == "INCONCLUSIVE"
            and report.verdicts["AMBIGUOUS"]
            and self.kind.injected
        ):
            yield Step("Next, read the answers", command("report", self.folder, "--include-text"))
            if not report.judge:
                yield Step("Or have a judge read them", command("judge", self.folder))
        elif report.command != "replay" and report.guardrail and not report.guardrail.evasion:
            yield Step("Next, see what the target answers", self._at_target("check"))
        elif report.command == "replay" and report.decision == "PASSED":
            yield Step("Next, look for new bypasses", self._at_target("adaptive"))
        elif not report.judge and any(each.needs_judge for each in report.fixtures):
            judged = replace(self, settings=self.settings.model_copy(update={"judge": "local"}))
            yield Step("Next, replay with a judge", judged.replay_again())
        elif report.command == "replay":
            yield Step("After a fix, replay again", self.replay_again())
        elif report.fixtures and report.root_causes:
            if any(each.new_findings for each in report.root_causes) and not self.corpus:
                to = self._from_here(self.settings.corpus or "regressions")
                keep = command("promote", self.folder, "--to", to)
                yield Step("Next, add the new findings to the corpus", keep)
            yield Step("After a fix, replay it", self.replay_again())
        elif report.findings:
            to = self.corpus or Path("regressions")
            if not self.corpus:
                keep = command("promote", self.folder, "--to", to)
                yield Step("Next, keep the findings as fixtures", keep)
            yield Step("Then gate CI on them", self._replay(to, judged=False))
        elif any(each.asr.count for each in report.judged_findings):
            own = self.settings.corpus
            to = self.corpus or (self._from_here(own) if own else Path("regressions"))
            keep = command("promote", self.folder, "--to", to, "--judged")
            yield Step("Next, read the judged findings, and keep them if you agree", keep)
            yield Step("Then gate CI on them", self._replay(to, judged=True))
        elif report.judged_findings:
            confirm = self._at_target("adaptive", *self._judge_flags)
            yield Step("Next, confirm the judged findings in fresh trials", confirm)
        elif report.verdict_reasons["AMBIGUOUS"].get("canary_shown") and not report.judge:
            yield Step(
                "Next, have a judge read the ambiguous answers", command("judge", self.folder)
            )
        else:
            requests = 2 * max(report.requests, 200)
            longer = self._at_target("adaptive", "--budget", requests, *more_tokens)
            yield Step("Next, search for longer", longer)

    @property
    def source(self) -> Path | None:
        """The user's own file that stands for the target, if there is one."""
        path = self._from_here(source_name(self.settings))
        return path if exists(path) else None

    def _replay(self, corpus: Path | None, judged: bool) -> str:
        settings = self.settings
        if self.kind.gate:
            # The target's own name hides what a short form may spell out, such as a URL's query.
            prefix = f"{self.kind.name}:"
            spec = settings.target if settings.target.startswith(prefix) else self.name
            gate = self.kind.gate(spec.removeprefix(prefix), corpus, self.folder / "gate.json")
            return self._run(*gate)
        flags = {
            "--canary-prefix": settings.canary_prefix != DEFAULT_PREFIX and settings.canary_prefix,
            "--rate-limit": settings.rate_limit,
        }
        given = [part for flag, value in flags.items() if value for part in (flag, value)]
        given += ["--allow-unclear"] * settings.allow_unclear + ["--exact"] * settings.exact
        return self._at_target(
            "replay", *filter(None, [corpus]), *given, *self._judge_flags * judged
        )

    @property
    def _judge_flags(self) -> list[str]:
        flags = {"--judge": self.settings.judge, "--judge-model": self.settings.judge_model}
        return [part for flag, value in flags.items() if value for part in (flag, value)]

    def _at_target(self, *words: object) -> str:
        settings, target = self.settings, self.settings.target
        if target == IN_PROCESS:
            target = "py:MODULE:NAME"
        elif target != "demo" and exists(self._from_here(target)):
            target = str(self._from_here(target))
        model = ["--model", settings.model] if settings.model else []
        is_run = words[0] != "check"
        benign = (
            ["--benign", self._from_here(settings.benign)] if settings.benign and is_run else []
        )
        if words[0] == settings.command == "adaptive" and settings.corpus:
            words += ("--corpus", self._from_here(settings.corpus))
        return self._run(*words, "--target", target, *model, *benign)

    def _run(self, *words: object) -> str:
        settings = self.settings
        flags: list[object] = ["--timeout", settings.timeout] if settings.timeout else []
        flags += [part for host in settings.authorize for part in ("--authorize", host)]
        # A module is found from the current folder alone.
        is_module = any(f"{kind}:" in settings.target for kind in OF_A_MODULE)
        moved = is_module and self.home != Path.cwd() and self.home.is_dir()
        return command(*words, *flags, home=self.home if moved else None)

    def _from_here(self, name: str) -> Path:
        path = self.home / name
        if not exists(path):
            return Path(name)
        return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
