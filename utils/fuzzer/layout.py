"""Bounds of subscripts, and from them the shape of each array."""

import math
from dataclasses import dataclass
from typing import Mapping, Sequence

from fuzzer.program import (Access, Affine, Arithmetic, Assignment, Index,
                            Loop, Statement, walk)


def counter_range(loop: Loop, outer: Sequence[Loop]) -> tuple[Affine, Affine]:
    """The least and greatest value, in outer counters and parameters."""
    low = (loop.low if isinstance(loop.low, Affine)
           else deficit(loop.low, outer) * -1)
    high = (loop.high if isinstance(loop.high, Affine)
            else upper_bound(loop.high, outer))
    if loop.factor:
        # A negative counter may pass the test although it is above `high`.
        high += deficit(high, outer)
    return low, high + -1


def reach(value: Arithmetic, loops: Sequence[Loop]) -> tuple[Affine, Affine]:
    """How far below and above zero `value` can be."""
    (below, above), (other_below, other_above) = (
        (deficit(side, loops), excess(side, loops))
        for side in (value.left, value.right))
    if value.operator == "+":
        return below + other_below, above + other_above
    if value.operator == "-":
        return below + other_above, above + other_below
    if value.operator == "*":
        return (below.times(other_above) + above.times(other_below),
                above.times(other_above) + below.times(other_below))
    return below, other_above if value.operator == "%" else above


def upper_bound(value: Index, loops: Sequence[Loop]) -> Affine:
    """A function of the parameters that `value` never exceeds in `loops`."""
    if isinstance(value, Arithmetic):
        return reach(value, loops)[1]
    for depth, loop in reversed(list(enumerate(loops))):
        if slope := value[loop.counter]:
            ends = counter_range(loop, loops[:depth])
            value = value.substitute(loop.counter, ends[slope > 0])
    return value


def excess(value: Index, loops: Sequence[Loop]) -> Affine:
    return upper_bound(value, loops).combine(Affine(), max)


def deficit(value: Index, loops: Sequence[Loop]) -> Affine:
    """What to add to `value` to make it non-negative at every size."""
    if isinstance(value, Arithmetic):
        return reach(value, loops)[0]
    return excess(value * -1, loops)


def positive(extent: Affine) -> Affine:
    """At least `extent` and at least 1, given that sizes are."""
    extent = extent.combine(Affine(), max)
    return extent if extent.terms else Affine.of(max(1, extent.constant))


@dataclass(frozen=True)
class Dimension:
    origin: Affine  # Added to every subscript.
    extent: Affine


def shapes(body: Sequence[Statement]) -> dict[str, list[Dimension]]:
    """The dimensions of each array in use: little more than it needs, so
    that a stray access meets a guard page."""
    ranges: dict[str, list[tuple[Affine, Affine]]] = {}
    for node, loops in walk(tuple(body)):
        if not isinstance(node, Access):
            continue
        needs = [(deficit(s.index, loops), upper_bound(s.index, loops))
                 for s in node.subscripts]
        ranges[node.array] = [
            (below.combine(old_below, max), top.combine(old_top, max))
            for (below, top), (old_below, old_top)
            in zip(needs, ranges.get(node.array, needs))]
    return {name: [Dimension(below, positive(below + top + 1))
                   for below, top in dimensions]
            for name, dimensions in ranges.items()}


def count_elements(shape: Sequence[Dimension],
                   sizes: Mapping[str, int]) -> int:
    return math.prod(dimension.extent.evaluate(sizes) for dimension in shape)


def trip_counts(body: Sequence[Statement]) -> list[list[Affine]]:
    """For each assignment, an upper bound on the length of each loop."""
    def trips(loops: Sequence[Loop], depth: int) -> Affine:
        first, last = counter_range(loops[depth], loops[:depth])
        return upper_bound(last + first * -1 + 1, loops[:depth])

    return [[trips(loops, depth) for depth in range(len(loops))]
            for node, loops in walk(tuple(body))
            if isinstance(node, Assignment)]


def count_instances(trips: Sequence[Sequence[Affine]],
                    sizes: Mapping[str, int]) -> int:
    return sum(math.prod(max(1, trip.evaluate(sizes)) for trip in nest)
               for nest in trips)
