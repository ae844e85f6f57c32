"""Tiles nests as a programmer would. The result may compute something else."""

from dataclasses import replace
from random import Random

from fuzzer.program import (LAG, PARAMETERS, Affine, Loop, Statement,
                            variable)


def is_plain(loop: Loop) -> bool:
    """Whether it counts up by one, between functions of the sizes."""
    return loop == Loop(loop.counter, loop.low, loop.high, loop.body) and all(
        isinstance(bound, Affine)
        and all(name in PARAMETERS for name, _ in bound.terms)
        for bound in (loop.low, loop.high))


def block(nest: Statement, source: Random) -> Statement:
    size = source.choice((2, 4, 8, 8, 32, 1))
    stride = variable(LAG) if size == 1 else None
    tiles: list[Loop] = []

    def cut(node: Statement) -> Statement:
        if not isinstance(node, Loop):
            return node
        if len(node.body) == 1:
            node = replace(node, body=(cut(node.body[0]),))
        if not is_plain(node) or source.random() < 0.2:
            return node
        assert isinstance(node.high, Affine)
        tiles.append(Loop(node.counter * 2, node.low, node.high, step=size,
                          stride=stride))
        start = variable(tiles[-1].counter)
        # Some tiles overlap, and some pass the end.
        end = start + (stride or size) + (source.random() < 0.05)
        return replace(node, low=start, high=end,
                       cap=node.high if source.random() < 0.9 else None)

    nest = cut(nest)
    if source.random() < 0.3:
        source.shuffle(tiles)
    for tile in tiles:
        nest = replace(tile, body=(nest,))
    return nest
