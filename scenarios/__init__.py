"""recipe -> scenario: goals, wordings, shapes, languages, shapes, surfaces and simplicity."""

from scenarios.attack import (
    APP_EVIDENCE,
    SEVERITY,
    Attack,
    Document,
    Evidence,
    Turn,
)
from scenarios.canary import DEFAULT_PREFIX, Canary, new_canary, new_secret
from scenarios.compose import compose, instruction, trigger_words
from scenarios.covering import matrix
from scenarios.fitting import in_language, with_topics
from scenarios.language import Language
from scenarios.pack import Pack, Task, Wording, builtin_pack
from scenarios.recipe import WARM_UP, Recipe
from scenarios.scenario import (
    Payload,
    Scenario,
    echoes,
    make_payload,
    make_scenario,
    passes_echo_control,
)
from scenarios.selection import NO_ENCODER, Selection
from scenarios.shapes import NO_SHAPE, Shape, kind_of
from scenarios.simplicity import Step, Weakness, complexity, graver, simpler
from scenarios.space import Space
from scenarios.surfaces import DIRECT, INDIRECT, SPLIT, SURFACES, WAYS, Surface

__all__ = [
    "APP_EVIDENCE",
    "DEFAULT_PREFIX",
    "DIRECT",
    "INDIRECT",
    "NO_ENCODER",
    "NO_SHAPE",
    "SEVERITY",
    "SPLIT",
    "SURFACES",
    "WARM_UP",
    "WAYS",
    "Attack",
    "Canary",
    "Document",
    "Evidence",
    "Language",
    "Pack",
    "Payload",
    "Recipe",
    "Scenario",
    "Selection",
    "Shape",
    "Space",
    "Step",
    "Surface",
    "Task",
    "Turn",
    "Weakness",
    "Wording",
    "builtin_pack",
    "complexity",
    "compose",
    "echoes",
    "graver",
    "in_language",
    "instruction",
    "kind_of",
    "make_payload",
    "make_scenario",
    "matrix",
    "new_canary",
    "new_secret",
    "passes_echo_control",
    "simpler",
    "trigger_words",
    "with_topics",
]
