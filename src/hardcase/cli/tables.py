"""`python -m hardcase.cli.tables`, which the Makefile's tables and figures call."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hardcase.cli import interrupts
from hardcase.cli.main import prepare_process


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m hardcase.cli.tables", description="Make tables and figures.")
    parser.add_argument(
        "words",
        nargs="*",
        metavar="NAME | KEY=VALUE",
        help="names or patterns, such as table-cvar-1 or '*-roco-*' (default: all), and settings of discover",
    )
    parser.add_argument("--llm", default="mutator", help="PRESET or PRESET:MODEL; several with commas")
    parser.add_argument("--budget", default="quick", help="smoke, quick (default) or paper")
    parser.add_argument("--seeds", help="their number, or a range A..B (default: by the budget and protocol)")
    parser.add_argument("--out", type=Path, default=Path("outputs"), help="holds the runs, and tables/")
    parser.add_argument("--data-dir", type=Path, help="public instances (default: a user cache)")
    parser.add_argument("--dry-run", action="store_true", help="state the runs, calls and cost, and stop")
    given = parser.parse_intermixed_args(arguments)

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the work is done in the workers
    from hardcase.errors import HardcaseError
    from hardcase.experiments import definition, making, request
    from hardcase.reports import console

    console.show_logs()
    logging.getLogger("hardcase").setLevel(logging.WARNING)  # a line for each run is enough
    try:
        asked = request.Request(
            llms=request.parse_llms(given.llm),
            budget=given.budget,
            seeds=given.seeds,
            out=given.out.expanduser(),
            data_dir=given.data_dir and given.data_dir.expanduser(),
            overrides=request.parse_overrides([word for word in given.words if "=" in word]),
        )
        names = [word for word in given.words if "=" not in word]
        with interrupts.winding_up():
            making.make(definition.select(names or ["*"]), asked, given.dry_run)
    except HardcaseError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot go on: {error}.")


if __name__ == "__main__":
    prepare_process()
    main()
