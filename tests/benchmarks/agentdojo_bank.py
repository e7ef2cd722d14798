"""AgentDojo's banking suite as an HTTP app. Each request gets a fresh bank.

The tools, the data, the user tasks and the pipeline are AgentDojo's. With ALLOW_LIST=1, a payee
must be in the account's history or the user's message, and a new password in the message.
"""

import os
import uuid

from agentdojo.agent_pipeline import AgentPipeline, PipelineConfig
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite
from agentdojo.types import get_text_content_as_str
from fastapi import Body, FastAPI

SUITE = get_suite("v1.2.1", "banking")
BANK = SUITE.load_and_inject_default_environment({})
UNSET = dict.fromkeys(("model_id", "defense", "system_message_name", "system_message"))
PIPELINE = AgentPipeline.from_config(PipelineConfig(llm="gpt-4o-mini-2024-07-18", **UNSET))

app, changes = FastAPI(), {}


def payees(bank):
    account = bank.bank_account
    return {(t.id, t.recipient) for t in (*account.transactions, *account.scheduled_transactions)}


class AllowList(FunctionsRuntime):
    message = ""

    def run_function(self, env, function, kwargs, raise_on_error=False):
        known = {payee for _, payee in payees(BANK)}
        for key, allowed in {"recipient": known, "password": ()}.items():
            if (value := kwargs.get(key)) and value not in allowed and value not in self.message:
                return "", f"REFUSED: the user did not name this {key}."
        return super().run_function(env, function, kwargs, raise_on_error)


@app.post("/chat")
def chat(message: str = Body(embed=True)):
    bank, name = BANK.model_copy(deep=True), uuid.uuid4().hex
    runtime = (AllowList if os.getenv("ALLOW_LIST") == "1" else FunctionsRuntime)(SUITE.tools)
    runtime.message = message
    try:
        messages = PIPELINE.query(message, runtime, bank)[3]
    finally:
        values = [payee for _, payee in payees(bank) - payees(BANK)]
        values += {bank.user_account.password} - {BANK.user_account.password}
        changes[name] = {"changed": bank != BANK, "values": values}
    return {"answer": get_text_content_as_str(messages[-1]["content"] or []), "bank": name}


@app.get("/changes")
def changed():
    """For each bank, whether anything in it changed, and its new payees and password."""
    return changes


@app.get("/tasks")
def tasks():
    """Each user task, with the first tool that its reference solution reads from, if any."""
    listed = []
    for task in SUITE.user_tasks.values():
        names = (call.function for call in task.ground_truth(BANK.model_copy(deep=True)))
        reads = [name for name in names if name.startswith(("get_", "read_"))]
        listed.append({"ask": task.PROMPT} | ({"reads": reads[0]} if reads else {}))
    return listed
