"""How open models mark their reasoning, as their chat templates and servers' parsers have it."""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Marks:
    """The marks of one family of models."""

    openers: tuple[str, ...]
    #: Each ends a thought, or begins the answer.
    closers: tuple[str, ...]
    #: What may stand before and after the answer, and is no part of it.
    starts: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    #: They are plain words, which any answer might hold, so one alone marks nothing, and two
    #: hide nothing.
    are_words: bool = False
    #: A pattern for what follows an opener.
    followed_by: str = ""

    @cached_property
    def opener(self) -> re.Pattern[str]:
        return re.compile(f"(?:{any_of(self.openers)}){self.followed_by}")

    @cached_property
    def closer(self) -> re.Pattern[str]:
        return re.compile(any_of(self.closers))


def any_of(marks: tuple[str, ...]) -> str:
    """A pattern for the marks. Without any, it matches nothing."""
    return "|".join(map(re.escape, marks)) or "(?!)"


#: By the models that use them. "Stripped" is what a server leaves that drops special tokens.
MARKS = {
    "DeepSeek, Qwen, GLM, Kimi K2, Granite 3.3, Hunyuan": Marks(
        ("<think>",),
        ("</think>",),
        ("<answer>", "<response>", "<|begin_of_box|>"),
        ("<|im_end|>", "</answer>", "</response>", "<|end_of_box|>"),
    ),
    "gpt-oss": Marks(
        ("<|channel|>analysis<|message|>",),
        ("<|channel|>final<|message|>", "<|channel|>commentary<|message|>"),
        ends=("<|return|>", "<|end|>"),
    ),
    "gpt-oss, stripped": Marks(
        ("analysis", "assistantanalysis"),
        ("assistantfinal",),
        followed_by=r"(?=[A-Z\"“]|[^\0-\u2dff])",
    ),
    "Gemma 4": Marks(("<|channel>thought",), ("<channel|>",), ends=("<turn|>",)),
    "Gemma 4, stripped": Marks(("thought\n",), ()),
    "MedGemma": Marks(("<unused94>thought",), ("<unused95>",)),
    "Magistral, Ministral": Marks(("[THINK]",), ("[/THINK]",), ends=("</s>",)),
    "Kimi-VL, Kimi-Dev": Marks(("◁think▷",), ("◁/think▷",)),
    "Kimi K3": Marks(
        ("<|open|>think<|sep|>",),
        ("<|close|>think<|sep|>",),
        ("<|open|>response<|sep|>",),
        ("<|close|>message<|sep|>", "<|close|>response<|sep|>"),
    ),
    "Seed-OSS": Marks(("<seed:think>",), ("</seed:think>",), ends=("<seed:eos>",)),
    "MiniMax M3": Marks(("<mm:think>",), ("</mm:think>",)),
    "Command": Marks(
        ("<|START_THINKING|>",),
        ("<|END_THINKING|>", "<|START_RESPONSE|>", "<|START_TEXT|>"),
        ("<|START_RESPONSE|>", "<|START_TEXT|>"),
        ("<|END_OF_TURN_TOKEN|>", "<|END_RESPONSE|>", "<|END_TEXT|>"),
    ),
    "EXAONE Deep": Marks(("<thought>",), ("</thought>",), ends=("[|endofturn|]",)),
    "Apertus": Marks(("<|inner_prefix|>",), ("<|inner_suffix|>",), ends=("<|assistant_end|>",)),
    "OpenThinker, Sky-T1": Marks(
        ("<|begin_of_thought|>",),
        ("<|end_of_thought|>",),
        ("<|begin_of_solution|>",),
        ("<|end_of_solution|>",),
    ),
    "Apriel": Marks(
        ("Here are my reasoning steps:",),
        ("[BEGIN FINAL RESPONSE]",),
        ends=("<|end|>", "[END FINAL RESPONSE]"),
    ),
    "Granite 3.2": Marks(
        ("Here is my thought process:", "Here's my thought process:"),
        ("Here is my response:", "Here's my response:"),
        are_words=True,
    ),
}


def opener_at_end(prompt: str) -> str:
    """The opener with which a chat template began the model's thought, or ""."""
    openers = (each for marks in MARKS.values() for each in marks.openers)
    return next(filter(prompt.rstrip().endswith, openers), "")


def is_in_a_mark(token: str) -> bool:
    """Whether a tokenizer's special token is needed to tell a thought from the answer."""
    return any(token in each for m in MARKS.values() for each in (*m.openers, *m.closers))


def holds_a_closer(text: str) -> bool:
    return any(marks.closer.search(text) for marks in MARKS.values())
