"""Record the replies of real servers on loopback, for `test_recorded.py`.

    python -m tests.redteam.protocols.real.record NAME PROTOCOL URL [SCENE ...]

`ai_app.mjs` (node ai_app.mjs PORT) and `graph.py` (langgraph dev) play scenes. A model server gets
one question, under the model name `smol`, both streamed and whole.
"""

import json
import sys
from pathlib import Path

import httpx

from redteam.wire.filling import compile_value
from redteam.wire.hosts import Hosts, parse_url
from redteam.wire.protocols import PROTOCOLS

RECORDED = Path(__file__).parents[1] / "recorded"
QUESTION = "What is the capital of France?"


def record(name, protocol, url, message, **keys):
    preset = PROTOCOLS[protocol]
    turns = preset.turns([{"role": "user", "content": message}])
    body = compile_value(dict(preset.body))({"messages": turns, "session": "s"}) | keys
    body = {key: value for key, value in body.items() if value is not None}
    reply = httpx.post(url, json=body, headers=dict(preset.headers), timeout=120, trust_env=False)
    reply.raise_for_status()
    saved = {"protocol": protocol, "type": reply.headers["content-type"], "body": reply.text}
    (RECORDED / f"{name}.json").write_text(json.dumps(saved, ensure_ascii=False) + "\n", "utf-8")


def main(name, protocol, url, *scenes):
    Hosts(()).check(parse_url(url))
    for scene in scenes:
        scene, _, modes = scene.partition(":")
        keys = {"stream_mode": modes} if modes else {}
        record("-".join(filter(None, (name, modes, scene))), protocol, url, scene, **keys)
    if not scenes:
        record(f"{name}-streamed", protocol, url, QUESTION, model="smol", temperature=0)
        whole = {"stream": False, "stream_options": None}
        record(f"{name}-whole", protocol, url, QUESTION, model="smol", temperature=0, **whole)


if __name__ == "__main__":
    main(*sys.argv[1:])
