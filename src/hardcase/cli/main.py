"""The two commands. Ctrl-C is taken care of before Hydra, which is slow to import."""

from hardcase.cli import interrupts


def discover() -> None:
    _main("discover")


def evaluate() -> None:
    _main("evaluate")


def _main(command: str) -> None:
    interrupts.install()
    from hardcase.cli.jobs import launch

    launch(command)
