"""Subscripts, bounds and conditions that are not affine."""

from dataclasses import replace
from random import Random
from typing import Callable, Sequence

from fuzzer.program import (LAG, Affine, Arithmetic, Index, Loop, Operation,
                            variable)

# Makes a subscript of two counters.
Packing = Callable[[Affine, Affine], Index]

D, N = variable(LAG), variable("n")


def add(left: Index, right: Index) -> Index:
    return Arithmetic("+", left, right)


def times(left: Index, right: Index) -> Index:
    return Arithmetic("*", left, right)


def half(value: Index) -> Index:
    return Arithmetic("/", value, Affine.of(2))


def square(value: Index) -> Index:
    return times(value, value)


PACKINGS: tuple[Packing, ...] = (
    lambda i, j: add(half(times(i, i + 1)), j),
    lambda i, j: add(half(times(i, i + 1)), j),
    lambda i, j: add(half(times(i, i + -1)), j),
    lambda i, j: add(half(times(j, N * 2 + j * -1 + -1)), i),
    lambda i, j: add(square(i), j))

SUBSCRIPTS: dict[str, tuple[Packing, ...]] = {
    "lag": (
        lambda i, _: i + D, lambda i, _: i + D * -1, lambda i, _: i + D * 2,
        lambda i, _: i + D + -4, lambda i, _: i + N),
    "product": (
        lambda i, _: times(D, i),
        lambda i, j: add(times(D, i), j),
        lambda i, j: add(times(D, j), i * 2),
        lambda i, j: add(times(D, j), i * 3 + 1),
        lambda i, j: add(times(D + -4, j), i * 2),
        lambda i, j: add(times(D, j + 1), i + D)),
    "quotient": (
        lambda i, _: Arithmetic("/", i, D),
        lambda i, _: Arithmetic("%", i, D),
        lambda i, j: Arithmetic("%", i + j, D),
        lambda i, j: add(times(Arithmetic("/", i, D), D), j))}


def with_step(source: Random, loop: Loop, _: Sequence[str]) -> Loop:
    return replace(loop, stride=D, step=source.choice((1, 1, 1, 2, -1)),
                   low=source.choice((loop.low, loop.low, D)))


def with_bound(source: Random, loop: Loop, scope: Sequence[str]) -> Loop:
    outer = variable(source.choice(scope or (LAG,)))
    return source.choice((
        replace(loop, high=square(outer)),
        replace(loop, high=times(outer, D)),
        replace(loop, high=Arithmetic("/", loop.high, D)),
        replace(loop, high=Arithmetic("-", N, square(N + outer * -1))),
        replace(loop, low=square(outer)),
        replace(loop, low=times(outer, D), high=times(outer + 1, D)),
        replace(loop, factor=D),
        replace(loop, factor=variable(loop.counter))))


LOOPS = {"step": with_step, "bound": with_bound}
KINDS = ("packed", "packed", "condition", "condition", *SUBSCRIPTS, *LOOPS)


def condition(source: Random, scope: Sequence[str],
              sizes: Sequence[str]) -> Operation:
    """A disc, a ring, a hyperbola or a parabola."""
    x, y = (variable(counter) + source.choice((
        Affine(), Affine(), Affine.of(-5), D * -1))
        for counter in source.sample([*scope, scope[-1]][:max(2, len(scope))],
                                     2))
    size = variable(source.choice(sizes))
    distance = add(square(x), square(y))
    if source.random() < 0.2:
        return Operation("({0} >= {1} && {0} < {2})",
                         (distance, square(D), square(size)))
    relation = source.choice(("<", "<=", "<=", ">", ">=", "==", "!="))
    return Operation(f"({{0}} {relation} {{1}})", source.choice((
        (distance, square(size)), (distance, times(size, D)),
        (times(x, y), size), (square(x), y), (square(x), times(y, D)),
        (times(square(x), x), square(y)))))
