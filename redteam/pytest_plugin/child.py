"""The process that does the plugin's work: JSON lines in, JSON lines out."""

import json
from contextlib import suppress

from redteam.isolation.inert import inert
from redteam.isolation.shadowing import prefer_ours
from redteam.isolation.user_code import private_pipes


def main() -> None:
    requests, replies = private_pipes()
    prefer_ours()

    from encoders import InputError
    from redteam.core.errors import StoreError
    from redteam.core.plugins import admit_encoders
    from redteam.pytest_plugin.jobs import JOBS
    from redteam.pytest_plugin.outcomes import in_pytest_terms

    admit_encoders()
    for line in requests:
        job, arguments = json.loads(line)
        try:
            reply = {"result": JOBS[job](**arguments)}
        except (InputError, StoreError, OSError) as error:
            reply = {"error": inert(in_pytest_terms(str(error)))}
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
