"""The worker's handler for the plugin. It orders the import path before it loads the jobs."""

from redteam.isolation.child import Handler
from redteam.isolation.shadowing import prefer_ours


def load() -> Handler:
    prefer_ours()

    from redteam.core.plugins import register_encoders
    from redteam.pytest_plugin.jobs import answer

    register_encoders()
    return Handler({}, answer)
