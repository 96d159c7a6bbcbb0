"""What `discover` shows before, while and after it runs. It only watches."""

import contextlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from hardcase.reports.console import console, say
from hardcase.search import stored
from hardcase.search.discovery import Discovery
from hardcase.search.estimate import estimate

_MOST_ROWS = 20


def announce(discoveries: Sequence[Discovery], dry_run: bool) -> None:
    plan = discoveries[0].plan
    left = [each for each in discoveries if each.state != "skipped"]
    done = f", {len(discoveries) - len(left)} already finished" if len(left) < len(discoveries) else ""
    length = f" of {plan.budget.candidates} candidates" if plan.method.uses_backbone else ""
    say(
        f"{plan.label or plan.method.name} on {plan.task.name}, {plan.backbone_title()}: "
        f"{_count(len(discoveries), 'run')}{length}{done}",
        "bold",
    )
    if dry_run:
        for each in discoveries:
            say(f"  {each.folder}{' (finished)' if each.state == 'skipped' else ''}")
    if left and (dry_run or plan.backbone.is_model):
        say(f"Estimate: {estimate(left)}")
        if plan.budget.usd and len(left) > 1 and not plan.budget.total_usd:
            say(
                f"budget.usd caps each run, so ${plan.budget.usd * len(discoveries):g} in all. "
                "budget.total_usd caps them together."
            )


def live(discoveries: Sequence[Discovery]) -> contextlib.AbstractContextManager[object]:
    if not console.is_terminal:
        return contextlib.nullcontext()
    return Live(
        console=console, get_renderable=lambda: _status(discoveries), refresh_per_second=4, transient=True
    )


def conclude(discoveries: Sequence[Discovery], data_dir: Path | None) -> None:
    frozen = [each for each in discoveries if each.summary.get("best")]
    if not frozen:
        return
    plan = discoveries[0].plan
    table = Table(
        box=box.SIMPLE_HEAD, caption="Losses in discovery, in % of the reference.", caption_justify="left"
    )
    headers = ["Seed", "Status", "Candidates", "Calls", "Cost", "Mean", f"CVaR {plan.method.q:g}", "Failed"]
    for header in headers:
        table.add_column(header, justify="left" if header == "Status" else "right")
    for each in frozen:
        summary, best = each.summary, each.summary["best"]
        table.add_row(
            *(str(each.seed), each.state, str(summary["candidates"]), str(summary["calls"])),
            "unpriced" if summary["usd"] is None else f"${summary['usd']:.2f}",
            *(f"{best['mean']:.3f}", f"{best['cvar']:.3f}", f"{best['failure_rate']:.1%}"),
        )
    console.print(table)
    if reused := sum(role["reused"] for each in frozen for role in each.summary["roles"].values()):
        say(f"Calls and cost include {reused:,} reused replies, for which nothing was paid again.")
    where = frozen[0].folder if len(frozen) == 1 else plan.folder / "seed_<n>"
    say(f"Program: {where / stored.BEST}")
    if any(each.state != "stopped" for each in frozen):
        arguments = [_override("runs", plan.folder), *([_override("data_dir", data_dir)] if data_dir else [])]
        say(f"Next:    evaluate {' '.join(arguments)}", "bold")


def _status(discoveries: Sequence[Discovery]) -> Table:
    plan = discoveries[0].plan
    table = Table(
        "Seed", "", "Candidates", f"Best {plan.ranking.title}", "Calls", "Tokens", "Cost", box=box.SIMPLE_HEAD
    )
    shown = sorted(discoveries, key=lambda each: each.state != "running")[:_MOST_ROWS]
    for each in sorted(shown, key=lambda each: each.seed):
        spent = each.ledger.spent
        bar = ProgressBar(plan.budget.candidates, each.candidates, width=16)
        table.add_row(
            str(each.seed),
            bar if each.state == "running" else each.state,
            f"{each.candidates} of {plan.budget.candidates}",
            "" if each.best is None else f"{each.best:.5g}",
            *(str(spent.calls), f"{spent.tokens:,}", each.cost),
        )
    return table


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _override(key: str, path: Path) -> str:
    """Quoted for Hydra and then for the shell, where either needs it."""
    value = str(path)
    if shlex.quote(value) != value or set(value) & set(",="):
        value = '"{}"'.format(value.replace('"', '\\"'))
    return shlex.quote(f"{key}={value}")
