"""Filters over pixels with channels, or over neighbours from a table."""

from random import Random
from typing import Callable

from fuzzer.program import (FLOATS, LAG, Access, Affine, Array, Assignment,
                            Loop, Operation, Statement, Subscript, variable)

# Each maps a position, which is at least 2, to one at most 2 before it.
NEIGHBOURS = ("{0} - Back[l]", "{0} - Back[l + 3]", "{0} - Back[7 - l]")


def make_filter(source: Random,
                new_array: Callable[[int], Array]) -> Statement:
    channels = source.choice((1, 2, 3, 3, 4))
    rank = 2 if channels == 1 else 3
    window = source.choice(("", "short", "run-time", "table", "table"))
    inputs, output = new_array(rank), new_array(rank)
    if source.random() < 0.25:
        inputs = output

    def position(counter: str) -> Subscript:
        index = variable(counter)
        if window == "table":
            return Subscript(index + 2, source.choice(NEIGHBOURS))
        if window and source.random() < 0.6:
            index += variable("l")
        return Subscript(index + source.choice((-1, 0, 0, 1)),
                         source.choice(("{0}",) * 4 + ("MIN({0}, m - 1)",)))

    def cell(array: Array, row: Subscript, column: Subscript) -> Access:
        channel = variable("k") * source.choice((1,) * 10 + (0, -1))
        return Access(array.name, (row, column, Subscript(channel))[:rank])

    reads = tuple(cell(inputs, position("i"), position("j")) for _ in "ab")
    value = Operation("{0} / 2 + {1} / 4" if (inputs.element in FLOATS)
                      == (output.element in FLOATS) else "({0} > {1})", reads)
    target = cell(output, Subscript(variable("i")), Subscript(variable("j")))
    body: tuple[Statement, ...] = (Assignment(target, "=", value),)
    if window:
        total = new_array(0)
        cell_of_total = (Access(total.name) if total.element == output.element
                         else target)
        length = (variable(LAG) if window == "run-time"
                  else Affine.of(source.choice((2, 3, 5))))
        body = (Assignment(cell_of_total, "=", Operation("0")),
                Loop("l", Affine(), length,
                     (Assignment(cell_of_total, "+=", value),)),
                Assignment(target, "=",
                           Operation("{0} / 5", (cell_of_total,))))
    if channels > 1:
        body = (Loop("k", Affine(), Affine.of(channels), body),)
    columns = Loop("j", Affine.of(source.choice((0, 1))), variable("m"), body)
    return Loop("i", Affine(), variable("n"), (columns,))
