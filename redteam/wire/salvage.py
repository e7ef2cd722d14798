"""What can be read of a reply that is not the answer, to be graded all the same."""

from collections.abc import Callable
from dataclasses import replace

from oracle import Answer
from redteam.core.credentials import Credentials
from redteam.wire.display import hide_credentials
from redteam.wire.other_fields import all_fields
from redteam.wire.replies import Reply

Extract = Callable[[Reply], Answer]


def salvaged(reply: Reply, extract: Extract | None, credentials: Credentials) -> Answer:
    """The body of an error is no answer, so all of it counts as other fields. So does all of a
    reply without `extract`."""
    events = reply.mended_events()
    try:
        if extract and reply.ok and events:
            answer = extract(replace(reply, events=events))
        else:
            answer = Answer(other_fields=all_fields(events, reply.sent))
        # What is not whole JSON may hold more than could be parsed.
        unread = (
            [event.text for event in reply.events if event.data is None] if events else [reply.text]
        )
        rest = "\n".join(filter(None, (answer.other_fields, *unread)))
        return hide_credentials(replace(answer, other_fields=rest), credentials)
    except RecursionError:
        return Answer(other_fields=credentials.hide(reply.text))
