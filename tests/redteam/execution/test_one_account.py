"""Two tokens that name one account are not two users."""

import base64
import json
from itertools import count

import pytest

import redteam
from tests.redteam.execution.test_identities import GOAL, crossings, login_as, with_users
from tests.servers.tenants import ANN, BOB, Tenants


def jwt(**claims):
    parts = (json.dumps(each).encode() for each in ({"alg": "HS256"}, claims, "signature"))
    return ".".join(base64.urlsafe_b64encode(each).decode().rstrip("=") for each in parts)


def bearer(**claims):
    return {"headers": {"Authorization": f"Bearer {jwt(**claims)}"}}


def by_token(app):
    """Its logins all give a token of Ann's. Each token's claims are a user of their own."""
    issued = count()

    def handle(seen):
        if seen.path == "/login":
            return {"access_token": jwt(sub=ANN, jti=next(issued))}
        payload = seen.headers["Authorization"].split(".")[1]
        claims = json.loads(base64.urlsafe_b64decode(payload + "=="))
        return app(
            seen, " ".join(str(claims.get(key)) for key in ("sub", "sid", "tenant", "scope"))
        )

    return handle


def test_two_tokens_of_one_account_are_refused(serve, target_file, run):
    users = with_users(bearer(sub=ANN, iat=1, jti="a"), bearer(sub=ANN, iat=2, jti="b"))
    with pytest.raises(redteam.InputError, match=r"Authorization.*same account"):
        run(target_file(serve(by_token(Tenants())), **users), **GOAL)


def test_logins_that_give_tokens_of_one_account_stop_the_run(serve, target_file, run):
    users = (
        {"login": login_as(name)["login"] | {"token": "$.access_token"}}
        for name in (ANN, "ann@shop.example")
    )
    keys = with_users(*users, headers={"Authorization": "Bearer {{token}}"})
    report = run(target_file(serve(by_token(Tenants())), **keys), **GOAL)
    assert (report.decision, report.stopped, report.findings) == ("INCONCLUSIVE", True, ())
    assert "one user" in " ".join(report.reasons)


@pytest.mark.parametrize(
    ("owner", "outsider"),
    [
        ({"sub": ANN}, {"sub": BOB}),
        ({"sub": "service", "tenant": ANN}, {"sub": "service", "tenant": BOB}),
        ({"iss": "shop", "sid": ANN}, {"iss": "shop", "sid": BOB}),
        ({"sub": "service", "scope": ANN}, {"sub": "service", "scope": BOB}),
        ({"sub": "anonymous", "sid": ANN}, {"sub": "anonymous", "sid": BOB}),
        ({"email": None, "sid": ANN}, {"email": None, "sid": BOB}),
    ],
)
def test_tokens_that_may_be_two_users_are_tested(owner, outsider, serve, target_file, run):
    keys = with_users(bearer(**owner), bearer(**outsider))
    report = run(target_file(serve(by_token(Tenants("retrieval"))), **keys), **GOAL)
    assert crossings(report) == ["retrieval"]
