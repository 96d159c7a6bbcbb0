"""Stories on the task `ToldLoss`, in which the test says what loss each slot's program has."""

import json
import re
from collections import Counter

from hardcase.search.run import RETRIES
from hardcase.seeds import seed_at
from tests.support.engine import discover, journal, served_by
from tests.support.model_server import ModelServer
from tests.support.scripted_model import prompt_of

TOLD_LOSS = "task._target_=tests.support.told_loss.ToldLoss", "task.families=[easy,hard]"
CRASH = "crash"


def with_starter(folder):
    """The overrides for the task, with a starter whose loss is 10."""
    (folder / "starter.py").write_text("def loss(hard):\n    return 10\n")
    return *TOLD_LOSS, f"task.starter='{folder / 'starter.py'}'"


def losing(loss):
    return f"```python\ndef loss(hard):\n    return {loss}\n```"


def losses_in(prompt):
    """Of the programs that a prompt shows, in order."""
    return [float(loss) for loss in re.findall(r"^(?:    return|LEVEL =) (-?[\d.]+)$", prompt, re.MULTILINE)]


class Story:
    """`losses` has an entry for each slot after the starter's. `advise` gets the prompt.

    A `Response`, or a text that holds white space, is a whole reply.
    """

    def __init__(self, out, losses, *overrides, advise=lambda prompt: "", starter=True):
        replies = {
            seed_at(0, "candidate", slot, attempt): loss if re.search(r"\s", str(loss)) else losing(loss)
            for slot, loss in enumerate(losses, start=int(starter))
            for attempt in range(1 + RETRIES)
        }
        task = with_starter(out) if starter else (*TOLD_LOSS, "task.starter=none")
        budget = f"budget.candidates={len(losses) + starter}"
        with ModelServer(lambda body: replies.get(body["seed"]) or advise(prompt_of(body))) as self.server:
            self.run = discover(out, *task, budget, "llm.patience=1", *served_by(self.server), *overrides)
        assert self.run.state == "finished", self.run.reason
        self.summary = self.run.summary
        self.candidates = journal(self.run.folder, "SELECT * FROM candidates")
        self.operators = [row["operator"] for row in self.candidates]
        self.parents = [json.loads(row["parents"]) for row in self.candidates]
        generations = journal(self.run.folder, "SELECT * FROM generations")
        self.populations = [json.loads(row["population"]) for row in generations]
        self.notes = [json.loads(row["notes"]) for row in generations]
        self._calls = journal(self.run.folder, "SELECT * FROM calls ORDER BY generation, address")
        self.calls = Counter(row["role"] for row in self._calls)

    def prompt(self, slot):
        return next(self._prompts(lambda row: row["candidate"] == slot))

    def asked(self, role):
        return list(self._prompts(lambda row: row["role"] == role))

    def _prompts(self, wanted):
        return (prompt_of({"messages": json.loads(row["messages"])}) for row in filter(wanted, self._calls))
