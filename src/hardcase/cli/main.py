"""The two commands. Ctrl-C is taken care of before Hydra, which is slow to import."""

import gc

from hardcase.cli import interrupts


def discover() -> None:
    _main("discover")


def evaluate() -> None:
    _main("evaluate")


def prepare_process() -> None:
    interrupts.install()
    gc.set_threshold(50_000)  # imports and plans make many objects and little garbage


def _main(command: str) -> None:
    prepare_process()
    from hardcase.cli.jobs import launch

    launch(command)
    gc.freeze()  # a last collection of all that was imported would delay the exit
