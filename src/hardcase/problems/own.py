"""An instance of a user's own problem, about which Hardcase knows only the names of its fields."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Case:
    fields: dict[str, Any]

    @property
    def size(self) -> int:
        """The length of its longest array or list."""
        lists = (value for value in self.fields.values() if isinstance(value, list | tuple) or np.ndim(value))
        return max(map(len, lists), default=1)
