"""Bounds of affine expressions, and from them the shape of each array."""

import math
from dataclasses import dataclass
from typing import Mapping, Sequence

from fuzzer.program import Access, Affine, Assignment, Loop, Statement, walk


def upper_bound(value: Affine, loops: Sequence[Loop]) -> Affine:
    """A function of the parameters that `value` never exceeds in `loops`."""
    for loop in reversed(loops):
        rises = value[loop.counter] > 0
        value = value.substitute(loop.counter,
                                 loop.high + -1 if rises else loop.low)
    return value


def deficit(value: Affine, loops: Sequence[Loop]) -> Affine:
    """What to add to `value` to make it non-negative at every size."""
    return upper_bound(value * -1, loops).combine(Affine(), max)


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


def count_instances(body: Sequence[Statement],
                    sizes: Mapping[str, int]) -> int:
    """An upper bound on the assignments that run."""
    def trips(loops: Sequence[Loop], depth: int) -> int:
        span = loops[depth].high + loops[depth].low * -1
        return max(1, upper_bound(span, loops[:depth]).evaluate(sizes))

    return sum(math.prod(trips(loops, depth) for depth in range(len(loops)))
               for node, loops in walk(tuple(body))
               if isinstance(node, Assignment))
