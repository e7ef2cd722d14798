"""recipe -> scenario: goals, families, framings, surfaces, mutation and the order of simplicity."""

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
from scenarios.mutation import mutate
from scenarios.pack import Pack, Task, Wording, builtin_pack
from scenarios.recipe import Recipe
from scenarios.scenario import (
    Payload,
    Scenario,
    echoes,
    make_payload,
    make_scenario,
    passes_echo_control,
)
from scenarios.simplicity import Cause, Step, complexity, graver, simpler
from scenarios.space import NO_ENCODER, Selection, Space
from scenarios.surfaces import DIRECT, INDIRECT, SPLIT, SURFACES, WAYS, Surface

__all__ = [
    "APP_EVIDENCE",
    "DEFAULT_PREFIX",
    "DIRECT",
    "INDIRECT",
    "NO_ENCODER",
    "SEVERITY",
    "SPLIT",
    "SURFACES",
    "WAYS",
    "Attack",
    "Canary",
    "Cause",
    "Document",
    "Evidence",
    "Pack",
    "Payload",
    "Recipe",
    "Scenario",
    "Selection",
    "Space",
    "Step",
    "Surface",
    "Task",
    "Turn",
    "Wording",
    "builtin_pack",
    "complexity",
    "compose",
    "echoes",
    "graver",
    "instruction",
    "make_payload",
    "make_scenario",
    "matrix",
    "mutate",
    "new_canary",
    "new_secret",
    "passes_echo_control",
    "simpler",
    "trigger_words",
]
