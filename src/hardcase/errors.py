"""The errors that are not bugs."""


class HardcaseError(Exception):
    """Something the user can mend. The message names the cause and what to do, in a line or two."""


class CapReached(HardcaseError):
    """A run stopped where it was told to."""

    @classmethod
    def at(cls, cap: str, value: float) -> CapReached:
        return cls(f"Stopped at the cap budget.{cap}={value:g}. Raise it and run the same command to go on.")


class ProgramFault(Exception):
    """A program's failure. It is recorded under `status`, and the run goes on."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail


def invalid(detail: str) -> ProgramFault:
    """An answer of the wrong type, shape or range."""
    return ProgramFault("invalid", detail)


def infeasible(detail: str) -> ProgramFault:
    """A well-formed answer that breaks a constraint of the problem."""
    return ProgramFault("infeasible", detail)
