"""The one path to the target. Each pass through the loop moves a round."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from redteam.agents.state import Round

Agent = Callable[[Round], Awaitable[Round]]

#: The way of a round to the target, and back. A run leaves out the agents that it has no use for.
OUTWARD = ("mutator", "builder", "executor")
BACK = ("oracle", "judge", "auditor", "scanner", "recorder")


def build_graph(agents: Mapping[str, Agent]) -> Any:
    last = "reporter" if "reporter" in agents else END

    async def after_strategist(state: Round) -> str:
        return last if "ending" in state else OUTWARD[0]

    async def after_executor(state: Round) -> str:
        return BACK[0] if state["answered"] else "strategist"

    graph: Any = StateGraph(Round)
    for name, agent in agents.items():
        graph.add_node(name, agent)
    back = [name for name in BACK if name in agents]
    for start, end in ((START, "strategist"), *pairwise(OUTWARD), *pairwise([*back, "strategist"])):
        graph.add_edge(start, end)
    graph.add_conditional_edges("strategist", after_strategist, [OUTWARD[0], last])
    graph.add_conditional_edges(OUTWARD[-1], after_executor, [BACK[0], "strategist"])
    return graph.compile()


async def run_graph(agents: Mapping[str, Agent]) -> Round:
    """The state at the end."""
    with _no_tracing():
        # The budget ends a run, so the graph's own limit on steps must never.
        config = {"recursion_limit": sys.maxsize}
        state: Round = await build_graph(agents).ainvoke({"results": ()}, config)
        return state


@contextmanager
def _no_tracing() -> Iterator[None]:
    # LangChain raises where these two older switches are set and tracing is off.
    older = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")
    hidden = {name: os.environ.pop(name) for name in older if name in os.environ}
    try:
        with tracing_context(enabled=False):
            yield
    finally:
        os.environ.update(hidden)
