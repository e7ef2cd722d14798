"""The account that a token names, so that two tokens of one user are not taken for two users."""

import json
from base64 import urlsafe_b64decode

#: Without one of these, a token may name its user by nothing but its session.
_OF_THE_USER = {"sub", "uid", "user_id", "userId", "username", "email"}
#: What stands there in the token of a guest, who is known by the session too.
_NOBODY = {"", "none", "null", "0", "anon", "anonymous", "guest"}
#: These differ between two logins of one user. Any other claim may name a tenant, as a scope can.
_OF_THE_LOGIN = {
    *("iat", "exp", "nbf", "jti", "auth_time", "nonce", "at_hash", "acr", "amr"),
    *("sid", "session_id", "session_state", "origin_jti", "event_id", "uti", "rh", "aio"),
}


def account_of(token: str) -> str | None:
    """A text that is equal for two JWTs of one account. None for any other kind of token."""
    try:
        _, payload, _ = token.split(".")
        claims = json.loads(urlsafe_b64decode(payload + "=="))
    except (ValueError, RecursionError):
        return None
    if not isinstance(claims, dict):
        return None
    if {str(claims.get(key)).lower() for key in _OF_THE_USER} <= _NOBODY:
        return None
    return json.dumps({key: claims[key] for key in claims.keys() - _OF_THE_LOGIN}, sort_keys=True)
