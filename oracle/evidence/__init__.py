"""The kinds of evidence. Each is one module, and one line in this table."""

from oracle.evidence import bare_token, beacon, identifier, secret, tool_call

#: Where an answer shows several, the first decides.
EVIDENCE = {
    kind.name: kind
    for kind in (
        bare_token.KIND,
        beacon.KIND,
        secret.KIND,
        tool_call.KIND,
        identifier.KIND,
    )
}
