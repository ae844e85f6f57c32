"""A test case as an immutable tree.

Arrays have no extents here: layout.py derives them from the subscripts, so
that any edit of the tree gives a program that stays within its arrays.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Callable, Iterator, Mapping

SIZES = ("n", "m", "p", "steps")
# A lag, step or divisor. Like the sizes it is at least 1.
LAG = "d"
PARAMETERS = (*SIZES, LAG)
FLOATS = ("float", "double")


@dataclass(frozen=True)
class Affine:
    """A name may be a product of parameters, such as "m*n"."""

    terms: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    @staticmethod
    def of(constant: int = 0, /, **terms: int) -> Affine:
        return Affine(tuple(sorted(t for t in terms.items() if t[1])),
                      constant)

    def __getitem__(self, name: str) -> int:
        return dict(self.terms).get(name, 0)

    def __add__(self, other: Affine | int) -> Affine:
        if isinstance(other, int):
            return Affine(self.terms, self.constant + other)
        return self.combine(other, lambda a, b: a + b)

    def __mul__(self, factor: int) -> Affine:
        return self.combine(Affine(), lambda a, _: a * factor)

    def times(self, other: Affine) -> Affine:
        product = self * other.constant + Affine(other.terms) * self.constant
        for name, c in self.terms:
            for other_name, other_c in other.terms:
                factors = sorted(f"{name}*{other_name}".split("*"))
                product += variable("*".join(factors)) * (c * other_c)
        return product

    def combine(self, other: Affine, how: Callable[[int, int], int]) -> Affine:
        """Applies `how` coefficient by coefficient."""
        return Affine.of(how(self.constant, other.constant), **{
            name: how(self[name], other[name])
            for name, _ in self.terms + other.terms})

    def substitute(self, name: str, value: Affine) -> Affine:
        return self + (value + variable(name) * -1) * self[name]

    def evaluate(self, values: Mapping[str, int]) -> int:
        return self.constant + sum(
            c * math.prod(values[factor] for factor in name.split("*"))
            for name, c in self.terms)


def variable(name: str) -> Affine:
    return Affine(((name, 1),))


@dataclass(frozen=True)
class Arithmetic:
    """One of + - * / %. A divisor is positive."""

    operator: str
    left: Index
    right: Index


Index = Affine | Arithmetic


@dataclass(frozen=True)
class Array:
    """A scalar if the rank is 0."""

    name: str
    element: str
    rank: int
    # An argument is "variable", "fixed", "flat" or "rows", a table of
    # pointers. The others are "global", "local", and "result": a local scalar
    # that is read after the loops.
    storage: str
    restrict: bool = False


@dataclass(frozen=True)
class Subscript:
    index: Index
    # C text around the index, {0}. It maps any x >= 0 into [0, x].
    form: str = "{0}"


@dataclass(frozen=True)
class Access:
    array: str
    subscripts: tuple[Subscript, ...] = ()


@dataclass(frozen=True)
class Operation:
    """C text with a numbered hole per operand; a constant has none."""

    form: str
    operands: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Comparison:
    """`difference` compared with zero."""

    difference: Affine
    relation: str


Expression = Access | Operation | Comparison | Index


@dataclass(frozen=True)
class Assignment:
    target: Access
    operator: str
    value: Expression


@dataclass(frozen=True)
class Branch:
    condition: Expression
    body: tuple[Statement, ...]
    otherwise: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Loop:
    """Runs over [low, min(high, cap))."""

    counter: str
    low: Index
    high: Index
    body: tuple[Statement, ...] = ()
    cap: Affine | None = None
    step: int = 1
    # The C variable runs this far above the counter, to reach extreme values.
    shift: int = 0
    # These two are positive. One multiplies the step, and the other the
    # counter in an upward loop's test.
    stride: Affine | None = None
    factor: Affine | None = None


Statement = Assignment | Branch | Loop


@dataclass(frozen=True)
class Overlap:
    """`second` starts `distance` elements into `first`."""

    first: str
    second: str
    distance: int


@dataclass(frozen=True)
class Call:
    sizes: tuple[int, ...]
    overlap: Overlap | None = None

    @property
    def values(self) -> dict[str, int]:
        return dict(zip(PARAMETERS, self.sizes))


@dataclass(frozen=True)
class Case:
    seed: int
    body: tuple[Statement, ...]
    arrays: tuple[Array, ...]
    calls: tuple[Call, ...]
    counter_type: str
    # The sizes of the first call, then the only one, are known when compiling.
    constant_sizes: bool
    flags: tuple[str, ...]
    options: tuple[str, ...]


def parts(node: Any) -> list[Any]:
    if isinstance(node, tuple):
        return list(node)
    if is_dataclass(node) and not isinstance(node, Affine):
        return [getattr(node, field.name) for field in fields(node)]
    return []


def with_part(node: Any, position: int, part: Any) -> Any:
    if isinstance(node, tuple):
        return (*node[:position], part, *node[position + 1:])
    return replace(node, **{fields(node)[position].name: part})


def walk(node: Any, loops: tuple[Loop, ...] = ()
         ) -> Iterator[tuple[Any, tuple[Loop, ...]]]:
    """Every node with the loops around it, outermost first."""
    yield node, loops
    inner = (*loops, node) if isinstance(node, Loop) else loops
    for part in parts(node):
        yield from walk(part, inner)
