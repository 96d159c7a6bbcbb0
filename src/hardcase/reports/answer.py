"""Which program to use on a task, how much better it is than the classical control, and how sure that is.

Each row puts forward the seed that did best in training. The test set only chooses between rows, and the
p-value is corrected for that choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from hardcase.reports.bootstrap import CONFIDENCE, MEAN, Statistic
from hardcase.reports.replay import Replay
from hardcase.reports.rows import Row
from hardcase.reports.sheets import Sheet
from hardcase.reports.statistics import Comparison, Interval, compare_programs, holm, show_end, show_p
from hardcase.reports.subjects import Subject
from hardcase.reports.table import Column, Line, Section, Table
from hardcase.reports.testsets import OWN_INSTANCES

Verdict = Literal["better", "unsure", "no better", "alone", "broken"]

_ROUNDING = 1e-9


def nominee(row: Row, lead: Statistic) -> Row:
    """The row's one program that did best in training."""

    def in_training(replay: Replay) -> tuple[float, ...]:
        best = replay.subject.run.summary["best"] if replay.subject.run else None
        return (best["cvar" if lead.q else "mean"], best["failure_rate"], best["mean"]) if best else ()

    return Row([min(row.replays, key=in_training)])


@dataclass(frozen=True)
class Answer:
    sheets: Sequence[Sheet]
    """One task's. The first one decides."""

    @property
    def sheet(self) -> Sheet:
        return self.sheets[0]

    @cached_property
    def control(self) -> Row | None:
        """Without a classical program, the baseline. None if that is all there is."""
        row = self.sheet.control or self.sheet.baseline
        others = [each for each in self.sheet.rows if each is not row and not each.subject.classical]
        return nominee(row, self.sheet.lead) if row and others else None

    @cached_property
    def contenders(self) -> list[Row]:
        """The best first."""
        sheet, control = self.sheet, self.control and self.control.subject.variant
        rows = [row for row in sheet.rows if not row.subject.classical and row.subject.variant != control]
        nominees = [nominee(row, sheet.lead) for row in rows or sheet.rows]
        return sorted(
            nominees, key=lambda x: (x.loss(sheet.lead).mean, x.failures.total(), x.loss(MEAN).mean)
        )

    @property
    def best(self) -> Row:
        return self.contenders[0]

    @cached_property
    def statistic(self) -> Statistic:
        """The sheet's lead, or the mean where that ties: on `flowshop` no tail can be better than NEH's."""
        lead = self.sheet.lead
        tie = self.control and abs(self.best.loss(lead).mean - self.control.loss(lead).mean) < _ROUNDING
        return MEAN if tie else lead

    @cached_property
    def test(self) -> tuple[Comparison, float | None] | None:
        """The best contender against the control, and its corrected p-value."""
        if not self.control:
            return None
        tests = [_versus(each, self.control, self.statistic) for each in self.contenders]
        corrected = holm([1.0 if test.p is None else test.p for test in tests])
        return tests[0], None if tests[0].p is None else corrected[0]

    @cached_property
    def digits(self) -> int:
        """Enough that a difference does not read as 0."""
        difference = self.test[0].difference if self.test else 0
        return next((n for n in range(self.sheet.digits, 7) if round(difference, n)), self.sheet.digits)

    @property
    def verdict(self) -> Verdict:
        if not self.test:
            return "broken" if self.best.failures.total() == self.sheet.size else "alone"
        test, p = self.test
        if test.difference > -_ROUNDING:
            return "no better"
        return "better" if p is not None and p < 1 - CONFIDENCE else "unsure"

    @property
    def recommended(self) -> Subject | None:
        if self.control and self.verdict == "no better":
            return self.control.subject
        return None if self.verdict == "broken" else self.best.subject

    def called(self, row: Row) -> str:
        name = self.sheet.name(row)
        if not row.subject.searched:
            return name
        return (
            f"{name[:-1]}, seed {row.subject.seed})"
            if name[-1] == ")"
            else f"{name} (seed {row.subject.seed})"
        )

    @property
    def headline(self) -> str:
        best, control = self.called(self.best), self.control and self.called(self.control)
        soundness = "fails on some instances" if self.best.failures else "gives a valid answer every time"
        return {
            "better": f"Use {best}: it beats {control}.",
            "unsure": f"{best} leads {control}, but the gain is not proven.",
            "no better": f"Nothing beats {control}, so use that.",
            "alone": f"{best} {'does best' if len(self.contenders) > 1 else soundness}.",
            "broken": "No program gave a valid answer.",
        }[self.verdict]

    @cached_property
    def sentences(self) -> list[str]:
        sheet, best, bench = self.sheet, self.best, self.best.subject.bench
        ours = best.loss(self.statistic).show(self.digits)
        said = f"On {sheet.size:,} instance{'s' * (sheet.size != 1)} ({sheet.split_title}), "
        said += f"{self.called(best)} has a {self.statistic.loss_title} of {ours}%"
        if self.control:
            theirs = self.control.loss(self.statistic).show(self.digits)
            sentences = [f"{said}, against {theirs}% for {self.called(self.control)}.", *self._certainty()]
            sentences += [f"They tie in {sheet.lead.title}."] if self.statistic != sheet.lead else []
        else:
            sentences = [f"{said}."]
        if failed := best.failures.total():
            sentences.append(f"It failed on {failed:,} of them.")
        if share := best.capped_share:
            sentences.append(f"{share:.1%} of its losses are capped.")
        sentences += self._setbacks() if self.verdict == "better" else self._gain_in_the_mean()
        if self.verdict == "unsure" and sheet.split != OWN_INSTANCES and bench.budget.test_share < 1:
            sentences.append("Add budget=paper to test on more instances.")
        elif self.verdict == "alone" and not best.subject.classical and (files := bench.task.controls):
            sentences.append(f"Add baseline={files[0].stem} to compare it with a classical control.")
        return sentences

    @property
    def basis(self) -> list[str]:
        """How the program was chosen, and what made it."""
        row = next(row for row in self.sheet.rows if row.subject.variant == self.best.subject.variant)
        said = []
        if row.subject.searched and len(row.replays) > 1:
            said.append(f"The seed was chosen from {len(row.replays)} by its training results alone.")
        if (count := len(self.contenders)) > 1:
            corrected = ", and p is corrected for that choice" if self.test and self.test[1] else ""
            said.append(f"Of {count} rows it does best on these instances{corrected}.")
        return [*said, self.sheet.provenance]

    @property
    def table(self) -> Table | None:
        """The same two programs on every split."""
        if not self.control:
            return None
        lines, digits = [], self.digits
        for sheet, statistic, ours, theirs, test in self._everywhere:
            interval = test.interval.show(digits) if test.interval else "n/a"
            difference = f"{test.difference:+z.{digits}f}"
            figures = ours.loss(statistic), theirs.loss(statistic), difference, interval
            lines.append(Line(f"{sheet.split_title}, {statistic.title}", figures, "lower", digits))
        titles = "Best found", self.called(self.control), "Difference", f"{CONFIDENCE:.0%} interval"
        return Table(title="", stub="Loss, %", columns=[*map(Column, titles)], sections=[Section(lines)])

    @cached_property
    def _everywhere(self) -> list[tuple[Sheet, Statistic, Row, Row, Comparison]]:
        assert self.control
        found = []
        for sheet in self.sheets:
            ours, theirs = _same_program(self.best, sheet), _same_program(self.control, sheet)
            if ours and theirs:
                found += [(sheet, x, ours, theirs, _versus(ours, theirs, x)) for x in sheet.statistics]
        return found

    def _certainty(self) -> list[str]:
        assert self.test
        (test, p), digits = self.test, self.digits
        if self.verdict == "no better":
            return []
        gain = f"That is {-test.difference:.{digits}f} points lower"
        if p is None or not test.interval:
            why = "by the same amount everywhere" if test.basis == "no variance" else "on too few instances"
            return [f"{gain}, but {why} for a test."]
        chance = "" if self.verdict == "better" else ", which could be chance"
        shown = "p < 0.001" if p < 0.001 else f"p = {show_p(p)}"
        return [f"{gain} ({self._gains(test.interval)}, {shown}){chance}."]

    def _gain_in_the_mean(self) -> list[str]:
        """A tail that is no better can hide a clear gain on most instances."""
        if not self.control or self.statistic == MEAN:
            return []
        test = _versus(self.best, self.control, MEAN)
        if not test.interval or test.interval.high >= 0:
            return []
        gain = f"{-test.difference:.{self.digits}f} points lower"
        return [f"Its mean loss is {gain} ({self._gains(test.interval)}), but the tail decides here."]

    def _gains(self, differences: Interval) -> str:
        low, high = (show_end(-end, self.digits) for end in reversed(differences))
        return f"{CONFIDENCE:.0%} interval {low} to {high}"

    def _setbacks(self) -> list[str]:
        worse = [
            f"{statistic.loss_title} ({sheet.split_title})"
            for sheet, statistic, *_, test in self._everywhere
            if round(test.difference, self.digits) > 0
        ]
        return [f"It is behind in {', '.join(worse)}."] if worse else []


def _versus(ours: Row, theirs: Row, statistic: Statistic) -> Comparison:
    return compare_programs(ours.sample.losses[0], theirs.sample.losses[0], statistic)


def _same_program(program: Row, sheet: Sheet) -> Row | None:
    replays = (replay for row in sheet.rows for replay in row.replays)
    return next((Row([each]) for each in replays if each.subject is program.subject), None)
