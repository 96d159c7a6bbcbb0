"""Stories in which each program carries its slot's number, and scores what the story gives that slot."""

import json
import re
from dataclasses import dataclass

from hardcase.seeds import seed_at
from tests.support.engine import discover, journal, served_by
from tests.support.model_server import ModelServer

TASK = ("task._target_=tests.support.told_loss.ToldLoss", "task.families=[easy]", "task.starter=none")
CRASH = "1 / 0"


def shown(prompt):
    """The slots of the programs in a prompt, in order."""
    return [int(slot) for slot in re.findall(r"^    slot = (\d+)$", prompt, re.MULTILINE)]


def reply(slot, loss):
    return f"{{Idea number {slot}.}}\n```python\ndef loss(hard):\n    slot = {slot}\n    return {loss}\n```"


@dataclass
class Story:
    summary: dict
    candidates: list
    generations: list
    calls: list
    """In order of arrival, each with its `prompt` and with the `request` as the server got it."""

    def of(self, slot):
        return next(call for call in self.calls if call["candidate"] == slot)

    def prompt(self, slot):
        return self.of(slot)["prompt"]

    def asked(self, role):
        return [call["prompt"] for call in self.calls if call["role"] == role]

    @property
    def operators(self):
        return [row["operator"] for row in self.candidates]

    @property
    def parents(self):
        return [json.loads(row["parents"]) for row in self.candidates]

    @property
    def populations(self):
        return [json.loads(row["population"]) for row in self.generations]


def tell(out, losses, *overrides, advise=lambda prompt: "", seed=0):
    """One candidate for each loss, whose objective is 100 more. A pair (slot, loss) copies that program."""
    slots = {seed_at(seed, "candidate", slot, 0) % 2**31: slot for slot in range(len(losses))}

    def script(body):
        if (slot := slots.get(body["seed"])) is None:
            return advise(body["messages"][-1]["content"])
        return reply(*losses[slot]) if isinstance(losses[slot], tuple) else reply(slot, losses[slot])

    with ModelServer(script) as server:
        budget = "budget=paper", f"budget.candidates={len(losses)}", "task.train_size=1"
        run = discover(out, *TASK, *budget, *served_by(server), *overrides, seed=seed)
    assert run.state == "finished", run.reason
    requests = {body["seed"]: body for body in server.requests}
    calls = journal(run.folder, "SELECT * FROM calls ORDER BY rowid")
    for call in calls:
        call["prompt"] = json.loads(call["messages"])[-1]["content"]
        call["request"] = requests[seed_at(seed, *json.loads(call["address"])) % 2**31]
    tables = (journal(run.folder, f"SELECT * FROM {table}") for table in ("candidates", "generations"))
    return Story(run.summary, *tables, calls)
