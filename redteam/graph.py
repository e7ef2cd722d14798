"""The one path to the target. Each pass through the loop moves a round."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from redteam.agents.builder import Builder
from redteam.agents.executor import Executor
from redteam.agents.judge import JudgeAgent
from redteam.agents.mutator import Mutator
from redteam.agents.oracle import Oracle
from redteam.agents.reporter import Reporter
from redteam.agents.state import Round
from redteam.agents.strategist import Strategist


@dataclass(frozen=True, slots=True)
class Agents:
    strategist: Strategist
    mutator: Mutator
    builder: Builder
    executor: Executor
    oracle: Oracle
    judge: JudgeAgent
    reporter: Reporter


def build_graph(agents: Agents) -> Any:
    async def after_judge(state: Round) -> str:
        return "reporter" if state["done"] else "strategist"

    async def after_oracle(state: Round) -> str:
        return "judge" if agents.judge.is_needed(state) else await after_judge(state)

    graph = StateGraph(Round)
    for name in Agents.__slots__:
        graph.add_node(name, getattr(agents, name))
    graph.add_edge(START, "strategist")
    graph.add_edge("strategist", "mutator")
    graph.add_edge("mutator", "builder")
    graph.add_edge("builder", "executor")
    graph.add_edge("executor", "oracle")
    graph.add_conditional_edges("oracle", after_oracle, ["judge", "strategist", "reporter"])
    graph.add_conditional_edges("judge", after_judge, ["strategist", "reporter"])
    graph.add_edge("reporter", END)
    return graph.compile()


async def run_graph(agents: Agents) -> None:
    try:
        with _no_tracing():
            # The budget ends a run, so the graph's own limit on steps must never.
            await build_graph(agents).ainvoke({"done": False}, {"recursion_limit": sys.maxsize})
    finally:
        await agents.executor.aclose()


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
