"""Print the agents' graph as Mermaid, for architecture.md."""

from redteam.graph import BACK, OUTWARD, build_graph


def _name(node: str) -> str:
    """Mermaid reserves the word `end`."""
    return node.strip("_").upper() if node.startswith("__") else node


def mermaid() -> str:
    agents = dict.fromkeys(("strategist", *OUTWARD, *BACK, "reporter"), lambda state: state)
    lines = [
        f"    {_name(edge.source)} {'-.->' if edge.conditional else '-->'} {_name(edge.target)}\n"
        for edge in sorted(build_graph(agents).get_graph().edges)
    ]
    return "flowchart LR\n" + "".join(lines)


if __name__ == "__main__":
    print(mermaid(), end="")
