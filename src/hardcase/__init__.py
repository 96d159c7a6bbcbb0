"""Hardcase: an experiment runner for automatic heuristic design."""

from typing import TYPE_CHECKING

from hardcase.errors import HardcaseError

if TYPE_CHECKING:
    from hardcase.api.functions import Result, discover, evaluate

__all__ = ["HardcaseError", "Result", "discover", "evaluate"]


def __getattr__(name: str) -> object:
    """On first use, since the sandbox imports this package too and must stay small."""
    if name not in __all__:
        raise AttributeError(f"module 'hardcase' has no attribute {name!r}")
    from hardcase.api import functions

    return getattr(functions, name)
