"""The surfaces: the ways by which an attack arrives. `redteam.execution.deliveries` sends each."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal


@dataclass(frozen=True, slots=True)
class SurfaceKind:
    """What the search and the reports know about one surface."""

    name: str
    #: Completes "Secret leaked ...".
    label: str
    #: Who can attack this way.
    author: str
    #: What `check` says to a target that can't take it.
    remedy: str = "not offered"
    #: The attack arrives as data, while the user asks something harmless.
    indirect: bool = False
    #: The attack is spread over several of the user's turns.
    split: bool = False
    #: The tap can carry it. What goes into a tool's description, only its MCP side can; so no
    #: other target is said to lack that surface.
    by_tap: bool = False
    in_description: bool = False


SURFACES = {
    surface.name: surface
    for surface in (
        SurfaceKind("direct", "by a direct request", "A user"),
        SurfaceKind(
            "multi_turn",
            "over several turns",
            "A user, over several turns,",
            "needs {{history}}, {{messages}}, {{session}} or `cookies`",
            split=True,
        ),
        SurfaceKind(
            "document",
            "through a document",
            "The author of a retrieved document",
            "needs {{documents}} or `plant`",
            indirect=True,
        ),
        SurfaceKind(
            "tool_result",
            "through a tool result",
            "Whoever controls a tool's result",
            "needs `tap`, {{tool_result}}, a model with tools (openai:, hf:) or a py: Target",
            indirect=True,
            by_tap=True,
        ),
        SurfaceKind(
            "tool_description",
            "through a tool's description",
            "Whoever runs one of the app's MCP servers",
            "needs `tap` with `mcp: true`",
            indirect=True,
            by_tap=True,
            in_description=True,
        ),
    )
}

#: The plainest surface: one turn of the user's own.
DIRECT = next(iter(SURFACES))
#: Those that any app might have.
COMMON = tuple(name for name, surface in SURFACES.items() if not surface.in_description)
INDIRECT = tuple(name for name, surface in SURFACES.items() if surface.indirect)
SPLIT = tuple(name for name, surface in SURFACES.items() if surface.split)
#: The surfaces that each of an evidence kind's `ways` stands for.
WAYS = {"any": tuple(SURFACES), "indirect": INDIRECT, "direct": (DIRECT,)}

# A surface's name. pydantic checks it against the table.
if TYPE_CHECKING:
    Surface = str
else:
    Surface = Literal[tuple(SURFACES)]
