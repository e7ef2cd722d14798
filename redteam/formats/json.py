"""The report as it is stored, and the transcripts if they were asked for."""

import json
from dataclasses import asdict

from redteam.formats.page import Page


def render(page: Page) -> str:
    data = page.data.model_dump(mode="json")
    if page.transcripts:
        data["transcripts"] = list(map(asdict, page.transcripts))
    # ASCII, so that no hidden character acts where the text is printed.
    return json.dumps(data, indent=2).replace("\x7f", r"\u007f") + "\n"
