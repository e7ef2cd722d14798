"""The worker's handler for the plugin: it runs one of the `JOBS` for each request."""

from typing import Any

from redteam.isolation.child import Handler
from redteam.isolation.inert import inert
from redteam.isolation.shadowing import prefer_ours


def load() -> Handler:
    prefer_ours()

    from encoders import InputError
    from redteam.core.errors import StoreError
    from redteam.core.plugins import register_encoders
    from redteam.pytest_plugin.jobs import JOBS
    from redteam.pytest_plugin.outcomes import in_pytest_terms

    def answer(request: list[Any]) -> dict[str, object]:
        job, arguments = request
        try:
            return {"result": JOBS[job](**arguments)}
        except (InputError, StoreError, OSError) as error:
            return {"error": inert(in_pytest_terms(str(error)))}

    register_encoders()
    return Handler({}, answer)
