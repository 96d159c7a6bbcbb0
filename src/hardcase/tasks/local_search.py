"""Guided local search for the symmetric TSP, after Arnold and Sörensen's KGLS as ReEvo uses it.

An iteration penalises the tour edge with the highest `guide / (1 + penalties)` and improves the tour at its
two ends under `length + k penalties`, over and over until `moves` moves are made. Then it descends under
the true lengths. The moves are 2-opt and the relocation of one node.

Unlike in ReEvo, penalties are symmetric, each move made is the move that was priced, and a descent looks
only at nodes whose edges have changed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardcase.arrays import Floats, Ints
from hardcase.jit import jit
from hardcase.problems.tsp import closed_length, nearest_neighbour

PENALTY_WEIGHT = 0.1  # lambda: k is this share of the first local optimum's mean edge
PERTURBED_NEIGHBOURS = 16  # a perturbation joins a node only to one of its nearest
PENALTIES_PER_MOVE = 100  # ends a perturbation in which nothing moves
LEAST_GAIN = 1e-7  # of the mean edge; less could be rounding
NEXT, PREVIOUS = 0, 1
_NODE_BITS = 2**14 - 1  # holds any node below `MAX_NODES`

# Nodes are unsigned, which spares every look-up the test for a negative index.
Nodes = NDArray[np.uint16]

_first_tour = jit()(nearest_neighbour)


class _Search(NamedTuple):
    lengths: Floats
    costs: Floats
    """Lengths with their penalties."""
    guide: Floats
    penalties: NDArray[np.uint32]
    near: Nodes
    """For each node the others, nearest first."""
    near_lengths: Floats
    links: Nodes
    """The tour, as each node's next and previous node."""
    link_costs: Floats
    utilities: Floats
    """Of the links, transposed so that all the tour's edges lie in one row."""
    pending: Nodes
    """A stack of the nodes whose edges have changed. Its last cell holds its height."""
    is_pending: NDArray[np.bool_]
    least_gain: float


def guided_search(distances: Floats, guide: Floats, moves: int, iterations: int) -> tuple[Ints, Floats]:
    """The best tour, and the best length after the first descent and after each iteration.

    Both matrices must be symmetric, and the guide positive.
    """
    size = len(distances)
    tour = _first_tour(distances, 0)
    trace = np.full(iterations + 1, closed_length(tour, distances))
    if size <= 3:
        return tour, trace
    lengths = np.array(distances, np.float64, order="C")
    np.fill_diagonal(lengths, np.inf)  # rules out putting a node beside itself
    near = lengths.argsort(axis=1, kind="stable")[:, :-1]
    search = _Search(
        lengths=lengths,
        costs=lengths.copy(),
        guide=np.ascontiguousarray(guide),
        penalties=np.zeros((size, size), np.uint32),
        near=near.astype(np.uint16),
        near_lengths=np.take_along_axis(lengths, near, axis=1),
        links=np.empty((size, 2), np.uint16),
        link_costs=np.empty((size, 2)),
        utilities=np.empty((2, size)),
        pending=np.zeros(size + 1, np.uint16),
        is_pending=np.zeros(size, np.bool_),
        least_gain=LEAST_GAIN * float(trace[0]) / size,
    )
    best = tour.astype(np.uint16)
    _run(search, search.utilities[NEXT].view(np.int64), moves, best, trace)
    return best.astype(np.int64), trace


# The search allocates nothing, so it can do without counting references, which took 45% of its time.
_compiled = jit(error_model="numpy", forceinline=True, _nrt=False)


@_compiled
def _run(search: _Search, utility_bits: Ints, moves: int, tour: Nodes, trace: Floats) -> None:
    """Starts from `tour`, and leaves the best one there."""
    size = len(tour)
    for position in range(size):
        _join(search, search.lengths, tour[position - 1], tour[position])
    best, k = np.inf, 0.0
    for iteration in range(len(trace)):
        if iteration:
            _perturb(search, utility_bits, moves, k)
        length = _descend(search)
        if not iteration:
            k = PENALTY_WEIGHT * length / size
        if length < best - search.least_gain:
            best, tour[0] = length, 0
            for position in range(1, size):
                tour[position] = search.links[tour[position - 1], NEXT]
        trace[iteration] = best


@_compiled
def _perturb(search: _Search, utility_bits: Ints, moves: int, k: float) -> None:
    costs, penalties = search.costs, search.penalties
    _price_links(search, costs)
    neighbours = min(PERTURBED_NEIGHBOURS, len(costs) - 1)
    made = 0
    for _ in range(PENALTIES_PER_MOVE * moves):
        # Positive floats order as their bits do. With the node in the last bits, argmax is a vectorised max.
        top = 0
        for node in range(len(utility_bits)):
            top = max(top, utility_bits[node] & ~_NODE_BITS | node)
        a = np.uint16(top & _NODE_BITS)
        b = search.links[a, NEXT]
        penalties[a, b] = penalties[b, a] = penalties[a, b] + 1
        costs[a, b] = costs[b, a] = search.lengths[a, b] + k * penalties[a, b]
        _join(search, costs, a, b)
        made += _improve(search, costs, a, neighbours) + _improve(search, costs, b, neighbours)
        if made >= moves:
            return


@_compiled
def _descend(search: _Search) -> float:
    """Improves the tour at the pending nodes until there is none, and gives its length."""
    pending, size = search.pending, len(search.links)
    _price_links(search, search.lengths)
    while pending[size]:
        pending[size] -= 1
        node = pending[pending[size]]
        search.is_pending[node] = False
        _improve(search, search.lengths, node, size - 1)
    length = 0.0
    for node in range(size):
        length += search.link_costs[node, NEXT]
    return length


@_compiled
def _improve(search: _Search, costs: Floats, a: Any, neighbours: int) -> bool:
    """Makes the best move that links `a` to one of its nearest nodes, if any gains."""
    links, link_costs = search.links, search.link_costs
    freed = _freed(search, costs, a)

    def gains(c: Any, side: int) -> tuple[float, float, float]:
        """Of the moves that add (a, c) on this side: 2-opt, putting `a` beside `c`, and `c` beside `a`."""
        b, d = links[a, side], links[c, side]
        from_a, from_c = link_costs[a, side] - costs[a, c], link_costs[c, side] - costs[a, c]
        return (
            from_a + (link_costs[c, side] - costs[b, d]),
            from_c + (freed - costs[a, d]),
            from_a + (_freed(search, costs, c) - costs[b, c]),
        )

    # A gaining move whose new edge is longer than all that `a` gives up is found from another of its nodes.
    radius = max(link_costs[a, NEXT], link_costs[a, PREVIOUS], freed)
    best, chosen = search.least_gain, a
    for rank in range(neighbours):
        if search.near_lengths[a, rank] >= radius:
            break
        c = search.near[a, rank]
        gain = max(max(*gains(c, NEXT)), max(*gains(c, PREVIOUS)))
        best, chosen = max(gain, best), c if gain > best else chosen
    if chosen == a:
        return False

    side = NEXT if max(*gains(chosen, NEXT)) == best else PREVIOUS
    u, v = (a, links[a, NEXT]) if side == NEXT else (links[a, PREVIOUS], a)
    x, y = (chosen, links[chosen, NEXT]) if side == NEXT else (links[chosen, PREVIOUS], chosen)
    two_opt, moving_a, _ = gains(chosen, side)
    if two_opt == best:
        _two_opt(search, costs, u, v, x, y)
    else:
        node, x, y = (a, x, y) if moving_a == best else (chosen, u, v)
        _join(search, costs, links[node, PREVIOUS], links[node, NEXT])
        _join(search, costs, x, node)
        _join(search, costs, node, y)
    return True


@_compiled
def _freed(search: _Search, costs: Floats, node: Any) -> float:
    """What taking the node out of the tour saves."""
    bypass = costs[search.links[node, PREVIOUS], search.links[node, NEXT]]
    return float(search.link_costs[node, NEXT] + search.link_costs[node, PREVIOUS] - bypass)


@_compiled
def _two_opt(search: _Search, costs: Floats, u: Any, v: Any, x: Any, y: Any) -> None:
    """Replaces the edges u-v and x-y by u-x and v-y, turning round the shorter of the paths between them."""
    links, link_costs, utilities = search.links, search.link_costs, search.utilities
    one, other = v, y
    while one != x and other != u:
        one, other = links[one, NEXT], links[other, NEXT]
    if one != x:
        u, v, x, y = x, y, u, v
    node = v
    while node != y:
        following = links[node, NEXT]
        links[node, NEXT], links[node, PREVIOUS] = links[node, PREVIOUS], following
        link_costs[node, NEXT], link_costs[node, PREVIOUS] = (
            link_costs[node, PREVIOUS],
            link_costs[node, NEXT],
        )
        utilities[NEXT, node], utilities[PREVIOUS, node] = utilities[PREVIOUS, node], utilities[NEXT, node]
        node = following
    _join(search, costs, u, x)
    _join(search, costs, v, y)


@_compiled
def _join(search: _Search, costs: Floats, a: Any, b: Any) -> None:
    """Makes `b` follow `a`."""
    search.links[a, NEXT], search.links[b, PREVIOUS] = b, a
    search.link_costs[a, NEXT] = search.link_costs[b, PREVIOUS] = costs[a, b]
    utility = search.guide[a, b] / (1 + search.penalties[a, b])
    search.utilities[NEXT, a] = search.utilities[PREVIOUS, b] = utility
    pending, size = search.pending, len(search.links)
    for node in (a, b):
        if not search.is_pending[node]:
            search.is_pending[node], pending[pending[size]] = True, node
            pending[size] += 1


@_compiled
def _price_links(search: _Search, costs: Floats) -> None:
    for a in range(len(costs)):
        b = search.links[a, NEXT]
        search.link_costs[a, NEXT] = search.link_costs[b, PREVIOUS] = costs[a, b]
