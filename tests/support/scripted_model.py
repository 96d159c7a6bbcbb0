"""A script for `ModelServer` that plays every role of every method, on any task.

with ModelServer(ScriptedModel("tsp_aco")) as server:
    discover(tmp_path, "method=reevo", "task=tsp_aco", *served_by(server))

A reply depends on its request alone, so the order of arrival changes nothing.
"""

import functools
import itertools
import json
import random
import re

from hardcase.llm.backbone import Request
from hardcase.llm.mutator.breeding import breed
from hardcase.llm.mutator.parent import ATTEMPT
from tests.support.engine import choices, make_task
from tests.support.model_server import Response

ASKS_FOR_CODE = "whole program in one Python code block"
"""From the shared template reply.md."""

ADVISERS = {}
"""By words that only one role's prompt holds: a function of the prompt and a `random.Random`."""


def advises(marker):
    """Registers the reply for a role that must answer in a fixed form. Other roles get a `remark`."""
    return functools.partial(ADVISERS.__setitem__, marker)


def prompt_of(body):
    return "\n\n".join(message["content"] for message in body["messages"])


def programs_in(prompt):
    """The fenced code of a prompt, in order. In most prompts the signature comes first."""
    return re.findall(r"```python\n(.*?)\n```", prompt, re.DOTALL)


def remark(dice):
    verb = dice.choice(["Weigh", "Rescale", "Dampen", "Sharpen", "Combine", "Bound"])
    noun = dice.choice(["largest", "smallest", "typical", "rarest", "latest", "earliest"])
    return f"{verb} the {noun} terms, as trial {dice.randrange(10**6)} suggests."


class ScriptedModel:
    """Its programs are the task's starter after one edit by the mutator, so nearly all are valid.

    Each reply is late by up to `jitter` seconds, which shuffles those in flight.
    """

    def __init__(self, task, jitter=0.0):
        self.task = make_task(task) if isinstance(task, str) else task
        self.jitter = jitter
        self._starter = self.task.controls[0].read_text(encoding="utf-8")

    def __call__(self, body):
        prompt, dice = prompt_of(body), random.Random(body["seed"])
        return Response(self._reply(prompt, dice), delay=dice.uniform(0, self.jitter))

    def _reply(self, prompt, dice):
        for marker, adviser in ADVISERS.items():
            if marker in prompt:
                return adviser(prompt, dice)
        if ASKS_FOR_CODE in prompt:
            return f"{{{remark(dice)}}}\n```python\n{self.program(dice.randrange(2**31))}\n```"
        return remark(dice)

    def program(self, seed):
        """It has no restarts, which would take it near the time limit."""
        interface = {"function": self.task.function, "signature": self.task.interface.signature}
        requests = (
            Request(role="", messages=(), seed=each, intent="explore", parents=(self._starter,), **interface)
            for each in itertools.count(seed)
        )
        return next(source for _, source in map(breed, requests) if ATTEMPT not in source)


# HSEvo


@advises("two labelled parts")
def _flash_reflection(prompt, dice):
    return f"**Analysis:** {remark(dice)}\n\n**Experience:** {remark(dice)}"


@advises("numbers worth tuning")
def _named_constants(prompt, dice):
    source = re.sub(r"(?<![\w.])\d+\.\d+(?![\w.])", "WEIGHT", programs_in(prompt)[-1], count=1)
    return f'```python\nWEIGHT = 1.0\n{source}\n```\n```json\n{{"WEIGHT": [0.1, 2.0]}}\n```'


# RoCo


@advises("<ref>your reflection")
def _critique(prompt, dice):
    return f"<ref>{remark(dice)}</ref>\n<ans>{remark(dice)}</ans>"


@advises("<ans>your hints")
def _long_term_reflection(prompt, dice):
    return f"<ans>{remark(dice)}</ans>"


# RefineEvo


@advises("your plan as one JSON object")
def _plan(prompt, dice):
    imposed = re.search(r"already set: (\w+)", prompt)
    strategy = imposed[1] if imposed else dice.choice(["exploration", "exploitation"])
    operators = dice.sample(["op1", "op2"] if strategy == "exploration" else ["op3", "op4", "op5"], 2)
    return json.dumps({"strategy": strategy, "operators": operators, "confidence": 0.7})


@advises("your verdict as one JSON object")
def _verdict(prompt, dice):
    return json.dumps({"diagnosis": remark(dice), "refine": dice.random() < 0.7, "urgency": "high"})


@advises("your rewrite as one JSON object")
def _rewrite(prompt, dice):
    kind = dice.choice(["incremental", "radical"])
    return json.dumps({"diagnosis": remark(dice), "kind": kind, "description": remark(dice)})


@advises("your lessons as one JSON array")
def _lessons(prompt, dice):
    """From few sentences, since each new one has to be embedded."""
    advice, condition = dice.choice(["Scale it.", "Add noise."]), dice.choice(["Early on.", "When stalled."])
    return json.dumps([{"summary": "A term changed.", "recommendation": advice, "condition": condition}])


# Several tasks at once


class AnyTask:
    """Plays a `ScriptedModel` of whichever task a prompt describes."""

    def __init__(self):
        self._models = [ScriptedModel(name) for name in choices("task")]

    def __call__(self, body):
        prompt = prompt_of(body)
        described = (each for each in self._models if each.task.description in prompt)
        return next(described, self._models[0])(body)  # only advice is asked for without a description
