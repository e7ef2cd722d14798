from tests.servers.fixtures import no_backoff, serve, target_file

__all__ = ["no_backoff", "serve", "target_file"]
