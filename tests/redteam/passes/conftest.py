import pytest

from tests.servers.fixtures import no_backoff, serve, target_file

__all__ = ["no_backoff", "serve", "target_file"]


@pytest.fixture(params=["adaptive", "matrix"])
def gate(request, run, serve, target_file):
    """A gated run on a handler, behind a target file with these keys."""

    def gated(handler, options=(), **keys):
        target = target_file(serve(handler), **keys)
        settings = {"command": request.param, "max_asr": 0, "budget": 120, **dict(options)}
        return run(target, **settings)

    return gated
