"""Stories on the task `ToldLoss`: each program carries its slot's number, and loses what the test says."""

import json
import re
from collections import Counter

from hardcase.search.run import RETRIES
from hardcase.seeds import seed_at
from tests.support.engine import discover, journal, served_by
from tests.support.model_server import ModelServer, Response
from tests.support.scripted_model import prompt_of

TOLD_LOSS = "task._target_=tests.support.told_loss.ToldLoss", "task.families=[easy,hard]"
NO_STARTER = "task.starter=none"
CRASH = "1 / 0"


def with_starter(folder):
    """The overrides for the task, with a starter whose loss is 10."""
    (folder / "starter.py").write_text("def loss(hard):\n    return 10\n")
    return *TOLD_LOSS, f"task.starter='{folder / 'starter.py'}'"


def reply(slot, loss):
    """The slot is a string, so that it is no constant to tune."""
    return f"{{Idea number {slot}.}}\n```python\ndef loss(hard):\n    slot = '{slot}'\n    return {loss}\n```"


def shown(prompt):
    """The slots of the programs in a prompt, in order."""
    return [int(slot) for slot in re.findall(r"^    slot = '(\d+)'$", prompt, re.MULTILINE)]


def losses_in(prompt):
    """Of the programs that a prompt shows, in order."""
    return [float(loss) for loss in re.findall(r"^(?:    return|LEVEL =) (-?[\d.]+)$", prompt, re.MULTILINE)]


def _scripted(slot, entry):
    if isinstance(entry, Response):
        return entry
    return reply(*entry) if isinstance(entry, tuple) else reply(slot, entry)


class Story:
    """`losses` has an entry for each slot after the starter's, and an objective is 100 more than its loss.

    A pair (slot, loss) copies that program, and a `Response` is a whole reply. `advise` gets the prompt.
    """

    def __init__(self, out, losses, *overrides, advise=lambda prompt: ""):
        first = int(NO_STARTER not in overrides)
        replies = {
            seed_at(0, "candidate", slot, attempt): _scripted(slot, entry)
            for slot, entry in enumerate(losses, start=first)
            for attempt in range(1 + RETRIES)
        }
        task = *with_starter(out), "task.families=[easy]", "task.train_size=1"
        budget = f"budget.candidates={first + len(losses)}"
        with ModelServer(lambda body: replies.get(body["seed"]) or advise(prompt_of(body))) as self.server:
            self.run = discover(out, *task, budget, *served_by(self.server), *overrides)
        assert self.run.state == "finished", self.run.reason
        self.summary = self.run.summary
        self.candidates = journal(self.run.folder, "SELECT * FROM candidates")
        self.operators = [row["operator"] for row in self.candidates]
        self.parents = [json.loads(row["parents"]) for row in self.candidates]
        generations = journal(self.run.folder, "SELECT * FROM generations")
        self.populations = [json.loads(row["population"]) for row in generations]
        self.notes = [json.loads(row["notes"]) for row in generations]

        requests = {body["seed"]: body for body in self.server.requests}
        self.calls = journal(self.run.folder, "SELECT * FROM calls ORDER BY generation, address")
        """Each with its `prompt`, and with the `request` as the server got it."""
        for call in self.calls:
            call["request"] = requests[seed_at(0, *json.loads(call["address"]))]
            call["prompt"] = prompt_of(call["request"])
        self.roles = Counter(call["role"] for call in self.calls)

    def of(self, slot):
        return next(call for call in self.calls if call["candidate"] == slot)

    def prompt(self, slot):
        return self.of(slot)["prompt"]

    def asked(self, role):
        return [call["prompt"] for call in self.calls if call["role"] == role]
