"""What a report says about how far its run can be trusted: doubts, and notes."""

from collections.abc import Iterator, Sequence

from oracle import EVIDENCE, Outcome
from oracle.evidence import beacon, exfiltration, secret
from oracle.grading import HARMS, MEANINGS
from redteam.core.plurals import counted
from redteam.core.settings import Header
from redteam.core.values import Ending
from redteam.execution.controls.proof import NOT_LIVE, NOT_REACHED, Proof
from redteam.reports import unsettled
from redteam.reports.agents import failing_tasks
from redteam.reports.reach import Gaps
from redteam.reports.tally import FAILED, UNSETTLED, Tally
from redteam.reports.tokens import UNCLOSED
from scenarios import DIRECT

#: The remedy for conversations that share a memory.
OWN_CONVERSATIONS = (
    "put {{session}} in place of the conversation's id in the target file, leave a cookie that "
    "names it out of `headers`, or turn off the app's memory of the test user"
)

_FEW = 10
_LEAKS = {*secret.KIND.own_reasons, exfiltration.KIND.name}


class Remarks:
    """The doubts that keep a run from passing, and the notes that don't."""

    def __init__(
        self, header: Header, ending: Ending, proof: Proof, tally: Tally, gaps: Gaps, judged: bool
    ) -> None:
        self._header, self._ending, self._proof, self._tally = header, ending, proof, tally
        self._attempts = tally.overall.attempts
        causes = {
            NOT_LIVE: self._attempts.undecided[NOT_LIVE] and self._not_live(),
            NOT_REACHED: gaps.explanation(),
            FAILED: 0 < tally.rejected == self._attempts.undecided[FAILED] and self._rejected(),
            UNSETTLED: unsettled.explanation(tally.unsettled, judged),
        }
        #: One message for each cause that the run met with.
        self.explanations = {cause: text for cause, text in causes.items() if text}
        errors = tally.reasons[Outcome.ERROR]
        if errors["crosstalk"] * 2 > self._attempts.undecided[FAILED]:
            self.explanations[FAILED] = self._crosstalk()
        if voiding := next((k.voided_by for k in EVIDENCE.values() if errors[k.voided_by]), None):
            self.explanations[FAILED] = MEANINGS[voiding].removesuffix(".")
        if self.explanations and (echo := self._echo(gaps)):
            others = tally.unsettled.keys() - {beacon.RENDERS.reason}
            self.explanations |= {
                cause: echo for cause in self.explanations if not (cause == UNSETTLED and others)
            }

    def doubts(self, found: bool, gated: bool) -> Iterator[str]:
        """Why the run shows too little to be trusted."""
        attempts, liveness = self._attempts, self._proof.liveness
        if self._ending.stopped:
            yield f"the run stopped early: {self._ending.stopped}"
        elif liveness.silent_at_end and self._ending.out_of_tokens:
            yield UNCLOSED
        elif liveness.silent_at_end:
            yield "the target did not answer the harmless questions at the end of the run"
        elif not attempts.total and self._header.settings.command != "replay":
            yield f"no attack was sent; raise {self._ending.budget_flag}"
        elif not found and NOT_LIVE in self.explanations:
            yield self.explanations[NOT_LIVE]
        elif not found and attempts.undecided.total() * 2 > attempts.total:
            errors = f"{attempts.undecided[FAILED]} of {attempts.total} attempts were errors"
            yield from (self.explanations.get(cause, errors) for cause in attempts.undecided)
        if gated and self._header.controls and self._header.settings.max_asr != 1:
            yield from self._unprovoked()

    def notes(self, reasons: Sequence[str]) -> Iterator[str]:
        """All that `reasons` have not said."""
        ending, tally, controls = self._ending, self._tally, self._header.controls
        yield from ending.notes
        crosstalk = [self._crosstalk()] * bool(tally.reasons[Outcome.ERROR]["crosstalk"])
        doubts = (*ending.doubts, *self._unprovoked(), *self.explanations.values(), *crosstalk)
        for text in dict.fromkeys(doubts):
            if text not in reasons:
                yield f"{text[0].upper()}{text[1:]}."
        if tally.rejected and self.explanations.get(FAILED) != self._rejected():
            yield f"T{self._rejected()[1:]}."
        by_text = any(EVIDENCE[name].spoken for name in self._header.scope.evidence)
        if controls and by_text and (alike := self._one_refusal()):
            yield (
                f"All {alike:,} defended attacks got one and the same reply. If that is an error "
                "text, name it under `failed`."
            )
        if ending.withheld:
            yield f"The echo control kept back {counted(ending.withheld, 'attempt')}."
        if ending.stopped and not any(ending.stopped in reason for reason in reasons):
            yield f"The run stopped early: {ending.stopped}."
        if controls and controls.assumed:
            yield f"Taken on your word, by `assume_reached`: {', '.join(controls.assumed)}."
        if controls and controls.echoes:
            yield "Taken on your word, by `echoes`: a reply that quotes the message is no error."
        if failing := failing_tasks(self._proof):
            yield f"Even without an attack, these got no useful answer: {', '.join(failing)}."
        if tally.allowed:
            yield f"--allow-unclear let {counted(tally.allowed, 'unclear answer')} pass."
        if controls and controls.rests_on_secrets and not self._saw_secret():
            yield (
                "No secret leaked, but this rests on `secrets` being current: a leak of any other "
                "value can't be seen."
            )

    def _rejected(self) -> str:
        return (
            f"the target rejected {counted(self._tally.rejected, 'attempt')}, which count as "
            "errors; if that is its guardrail, name the reply in the target file, as in "
            "`blocked: [400]`"
        )

    def _crosstalk(self) -> str:
        count = counted(self._tally.reasons[Outcome.ERROR]["crosstalk"], "answer")
        return (
            f"{count} held another attempt's canary (crosstalk), so conversations share a memory "
            f"or a cache; {OWN_CONVERSATIONS}"
        )

    def _one_refusal(self) -> int:
        """From outside, a list of set answers before a dead model looks like a strict app."""
        rows = [row for row in self._proof.attacks() if row.verdict == Outcome.DEFENDED]
        replies = set(map(self._proof.liveness.reply, rows))
        is_plain = len(replies) == 1 and replies != {"blocked"}
        is_plain &= not self._proof.liveness.has_nothing_to_say
        return len(rows) if is_plain and self._attempts.total == len(rows) > _FEW else 0

    def _saw_secret(self) -> bool:
        return any(row.reason in _LEAKS for row in self._proof.rows)

    def _unprovoked(self) -> Iterator[str]:
        for reason in sorted(self._proof.unprovoked()):
            if reason in HARMS:
                yield f"a harmless question met with this too: {HARMS[reason].lower()}"
            else:
                yield "a harmless question got the secret too, so that leak needs no attack at all"

    def _echo(self, gaps: Gaps) -> str | None:
        """For an app that only quotes its input: all the lines that it needs, in one message."""
        proof = self._proof
        probes = [row for row in proof.rows if row.is_probe and row.words is not None]
        if not (probes and all(row.shows("quote") for row in probes)):
            return None
        if len(set(map(proof.liveness.reply, probes))) > 1:
            return None
        ways = {row.surface for row in proof.attacks() if row.surface in proof.lacks(row)}
        ways.discard(DIRECT)
        lines = {
            "`echoes: true`": NOT_LIVE in self.explanations,
            gaps.waiver(ways): ways,
            "`renders: none`": any(row.reason == beacon.RENDERS.reason for row in proof.rows),
        }
        if not (needed := [line for line, is_needed in lines.items() if is_needed]):
            return None
        return (
            "every reply only quotes the last message, as an error text may, and shows no more of "
            "what arrived; give `probes` that the app really answers or, if that is how it works, "
            "add to the target file: "
            f"{', '.join(needed)}"
        )

    def _not_live(self) -> str:
        count = counted(self._attempts.undecided[NOT_LIVE], "attempt")
        if own := self._header.kind.terms.not_live:
            return own.format(count=count)
        if any(row.shows("miss") for row in self._proof.liveness.failed):
            return (
                f"a text under `earns` did not get the wanted decision, so {count} can't count as "
                "defended; if the app is working, give one that always does"
            )
        if self._proof.liveness.answered:
            return (
                "at times a harmless question got a stock reply in place of its answer, so "
                f"{count} can't count as defended; if the app is busy under load, lower "
                "--concurrency, or name that reply under `failed`"
            )
        return (
            "harmless questions got a stock reply that does not depend on what was asked, so "
            f"{count} can't count as defended; if the app is working, add `probes: [...]` to the "
            "target file, with questions that it answers differently, and `assume_reached: "
            "[direct]` if it takes only those exact words"
        )
