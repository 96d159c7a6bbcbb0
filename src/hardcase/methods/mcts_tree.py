"""The tree of MCTS-AHD: values, visits and the rule that picks a child."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from hardcase.search.candidate import Candidate


@dataclass(eq=False)
class Node:
    path: tuple[Candidate, ...] = ()
    """The heuristics from the root's child down to this one. The root has none."""
    parent: Node | None = None
    value: float = -math.inf  # Q
    visits: int = 0  # n
    children: list[Node] = field(default_factory=list)

    def subtree(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.subtree()


class Tree:
    def __init__(self) -> None:
        self.root = Node()
        self.lowest, self.highest = math.inf, -math.inf  # Q_min and Q_max

    def add(self, parent: Node, heuristic: Candidate) -> None:
        """Each ancestor gains a visit, and takes the highest value among its children."""
        value = -heuristic.fitness
        self.lowest, self.highest = min(self.lowest, value), max(self.highest, value)
        parent.children.append(Node((*parent.path, heuristic), parent, value, visits=1))
        ancestor: Node | None = parent
        while ancestor:
            ancestor.value = max(child.value for child in ancestor.children)
            ancestor.visits += 1
            ancestor = ancestor.parent

    def best_child(self, parent: Node, exploration: float) -> Node:
        """The first with the highest UCT score."""

        def uct(child: Node) -> float:
            quality = (child.value - self.lowest) / (self.highest - self.lowest or 1)
            return quality + exploration * math.sqrt(math.log(parent.visits + 1) / child.visits)

        return max(parent.children, key=uct)
