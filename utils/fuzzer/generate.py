"""Makes a random case from a seed.

Each program draws its own probability for every feature, zero more often than
not. Most are then plain enough to reach the tiled and vector code, and a few
are dense with one oddity.
"""

import itertools
import platform
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Sequence, TypeVar

from fuzzer import layout
from fuzzer.program import (FLOATS, PARAMETERS, Access, Affine, Array,
                            Assignment, Branch, Call, Case, Comparison,
                            Expression, Loop, Operation, Overlap, Statement,
                            Subscript, variable)

T = TypeVar("T")
Scope = tuple[str, ...]

ELEMENTS = ("double",) * 5 + ("float",) * 4 + (
    "int", "int", "unsigned", "uint8_t", "int16_t", "int64_t")
COUNTER_TYPES = ("int",) * 7 + ("long", "long", "unsigned", "size_t", "short")
SCHEDULERS = ("auto",) * 5 + ("darte-vivien", "feautrier", "tvpi")
# Around the widths of vectors, register tiles and cache tiles.
EDGES = (2, 4, 6, 8, 12, 16, 16, 24, 32, 32, 48, 64, 64, 96, 128, 256, 512)
MAX_INSTANCES = 3_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 4
INDEX_FORMS = ("{0} / 2", "{0} % 2", "{0} % 3", "MIN({0}, 5)",
               "{0} * {0} / 8192")
FLOAT_FORMS = ("({0} * {1})", "({0} * {1})", "({0} - {1})", "({0} + {1})",
               "MIN({0}, {1})", "MAX({0}, {1})", "({0} / (2 + {1} * {1}))")
CALL_FORMS = ("sqrt(fabs({0} + {1}))", "fmin({0}, {1})", "fma({0}, {1}, {0})",
              "exp(-fabs({0} * {1}))", "sqrt({0} + {1} + 1.9)")
INTEGER_FORMS = ("({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} ^ {1})",
                 "MIN({0}, {1})", "MAX({0}, {1})", "({0} / ({1} % 5 + 6))")
OTHER_FLAGS = ("-O2", "-g", "-fPIC", "-ffp-contract=off", "-fno-math-errno",
               "-fno-strict-aliasing")
# Small caches give many tiles at sizes that run quickly.
MACHINES = {"l1-bytes": (1024, 4096), "l2-bytes": (2048, 8192, 65536),
            "vector-bits": (128, 256, 512), "vector-registers": (8, 16, 32)}


def runnable_levels() -> list[str]:
    if platform.machine() != "x86_64":
        return ["-mcpu=native"]
    features = Path("/proc/cpuinfo").read_text().split()
    return [f"-march={level}" for level, feature in (
        ("x86-64", "sse2"), ("x86-64-v3", "avx2"), ("x86-64-v4", "avx512vl"),
        ("native", "sse2")) if feature in features]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.rates: dict[str, float] = defaultdict(
            lambda: self.pick((0, 0, 0, 0, 0.1, 0.3, 0.6)))
        self.element = self.pick(ELEMENTS)
        self.storage = self.pick(("variable", "variable", "fixed", "flat",
                                  "global"))
        self.counter_type = self.pick(COUNTER_TYPES)
        self.reuse = self.pick((0.1, 0.3, 0.6, 1))
        self.triangles = self.pick((0, 0, 0.4, 0.8))
        self.sizes = PARAMETERS[:self.pick((1, 3, 3))]
        self.arrays: list[Array] = []

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def wants(self, feature: str) -> bool:
        return self.chance(self.rates[feature])

    def new_array(self, rank: int, storage: str = "") -> Array:
        element = self.pick(ELEMENTS) if self.wants("mixed") else self.element
        if not rank:
            storage = self.pick(("local", "local", "result", "global"))
        self.arrays.append(Array(
            f"{'A' if rank else 's'}{len(self.arrays)}", element, rank,
            storage or self.storage, self.wants("restrict")))
        return self.arrays[-1]

    def array(self, rank: int) -> Array:
        known = [array for array in self.arrays if array.rank == rank]
        if known and self.chance(self.reuse):
            return self.pick(known)
        return self.new_array(rank)

    def subscript(self, counter: str, scope: Scope) -> Subscript:
        index = variable(counter)
        if self.wants("skew"):
            index += variable(self.pick(scope)) * self.pick((1, 1, -1))
        if self.wants("stride") and self.chance(0.5):
            index *= self.pick((2, 2, 3, -1, -1, 0))
        if self.wants("offset"):
            index += self.pick((-2, -1, -1, 1, 1, 3))
        if self.wants("non-linear") and self.chance(0.2):
            return Subscript(index, self.pick(INDEX_FORMS))
        return Subscript(index)

    def access(self, scope: Scope, counters: Scope | None = None) -> Access:
        if counters is None:
            rank = min(len(scope), self.pick((1, 2, 2, 2, 2, 2, 3)))
            rank = 0 if self.wants("scalars") and self.chance(0.4) else rank
            counters = tuple(self.random.sample(scope, rank))
            if self.chance(0.6):
                counters = tuple(sorted(counters))
        return Access(self.array(len(counters)).name,
                      tuple(self.subscript(c, scope) for c in counters))

    def is_float(self, access: Access) -> bool:
        return any(array.name == access.array and array.element in FLOATS
                   for array in self.arrays)

    def operand(self, scope: Scope, floating: bool) -> Expression:
        if scope and self.wants("counter values") and self.chance(0.3):
            return Operation("({0} % 7)", (variable(self.pick(scope)),))
        return self.converted(self.access(scope), floating)

    def converted(self, access: Access, floating: bool) -> Expression:
        """A cast from floating point could be out of range."""
        if self.is_float(access) == floating:
            return access
        return Operation("({0} % 3)" if floating else "({0} > 0)", (access,))

    def value(self, scope: Scope, floating: bool, depth: int) -> Expression:
        if not depth:
            return self.operand(scope, floating)
        left = self.value(scope, floating, self.random.randrange(depth))
        right = self.value(scope, floating, depth - 1)
        if self.wants("select") and self.chance(0.5):
            return Operation("({0} ? {1} : {2})",
                             (self.condition(scope), left, right))
        forms = (INTEGER_FORMS if not floating
                 else CALL_FORMS if self.wants("libm") and self.chance(0.5)
                 else FLOAT_FORMS)
        return Operation(self.pick(forms), (left, right))

    def scaled(self, value: Expression, factor: float) -> Operation:
        """Keeps values finite, since infinities and NaNs hide faults."""
        suffix = "f" if self.element == "float" else ""
        return Operation(f"{factor:.3f}{suffix} * {{0}}", (value,))

    def condition(self, scope: Scope) -> Expression:
        if not scope or self.chance(0.35):
            return Operation("({0} < {1})",
                             (self.access(scope), self.access(scope)))
        counter = variable(self.pick(scope))
        if self.chance(0.2):
            return Operation(f"({{0}} % {self.pick((2, 3))} == 0)", (counter,))
        other = variable(self.pick((*scope, *self.sizes)))
        return Comparison(
            counter + other * self.pick((-1, -1, -1, 0, -2))
            + self.pick((0, 0, 1, -1, -5)),
            self.pick(("<", "<=", ">", ">=", "==", "!=")))

    def assignment(self, target: Access, scope: Scope,
                   accumulate: bool) -> Assignment:
        floating = self.is_float(target)
        value = self.value(scope, floating, self.pick((0, 1, 1, 1, 2)))
        if not accumulate:
            return Assignment(target, "=",
                              self.scaled(value, 0.7) if floating else value)
        if self.chance(0.2):
            form = self.pick(("MIN({0}, {1})", "MAX({0}, {1})",
                              "{0} / 2 + {1}"))
            return Assignment(target, "=", Operation(form, (target, value)))
        if floating and self.reuse > 0.2:
            value = self.scaled(value, 0.004)
        return Assignment(target, self.pick(("+=", "+=", "-=")), value)

    def copy_out(self, source: Access, scope: Scope) -> Assignment:
        target = self.access(scope, scope[-3:])
        return Assignment(target, "=",
                          self.converted(source, self.is_float(target)))

    def loop(self, scope: Scope) -> Loop:
        """A loop inside `scope`, still without its body."""
        low, high = Affine(), variable(self.pick(self.sizes))
        cap = None
        if scope and self.chance(self.triangles):
            outer = variable(self.pick(scope)) + self.pick((0, 0, 1))
            low, high, cap = self.pick((
                (outer, high, None), (outer, high, None), (low, outer, None),
                (low, outer, None), (low, high + outer * -1, None),
                (outer, variable(self.pick(scope)), None),
                (outer, outer + self.pick((3, 9, 20)), high)))
        elif self.wants("constant bounds"):
            high = Affine.of(self.pick((2, 3, 5, 8, 17, 33)))
        if self.wants("margins"):
            low += self.pick((1, 1, 2, -3))
            high += self.pick((0, -1, -1, 1))
        step = self.pick((2, 2, 3)) if self.wants("steps") else 1
        step *= -1 if self.wants("downward") else 1
        shift = 0
        if self.wants("extreme") and self.chance(0.4):
            far = 28_000 if self.counter_type == "short" else 2**31 - 5000
            shift = self.pick((far, -far, -100))
        return Loop("ijkl"[len(scope)], low, high, (), cap, step, shift)

    def accumulation(self, scope: Scope) -> list[Statement]:
        """Sets a scalar or an element, adds to it in a loop, and uses it."""
        total = (Access(self.array(0).name) if self.chance(0.5)
                 else self.access(scope, scope[-3:]))
        loop = self.loop(scope)
        update = self.assignment(total, (*scope, loop.counter), True)
        start = (Assignment(total, "=", Operation("0")) if self.chance(0.6)
                 else self.assignment(total, scope, False))
        return [start, replace(loop, body=(update,)),
                self.copy_out(total, scope)]

    def through_scratch(self, scope: Scope) -> list[Statement]:
        """Computes a row into a scratch array, then copies it out."""
        loop = self.loop(scope)
        inner = (*scope, loop.counter)
        scratch = Access(self.new_array(1, self.pick(("local", ""))).name,
                         (Subscript(variable(loop.counter)),))
        produce: list[Statement] = [self.assignment(scratch, inner, False)]
        if len(inner) < MAX_DEPTH and self.chance(0.5):
            summing = self.loop(inner)
            produce.append(replace(summing, body=(self.assignment(
                scratch, (*inner, summing.counter), True),)))
        return [replace(loop, body=tuple(produce)),
                replace(loop, body=(self.copy_out(scratch, inner),))]

    def statement(self, scope: Scope) -> Statement:
        target = self.access(scope)
        repeated = len(target.subscripts) < len(scope)
        assignment = self.assignment(target, scope,
                                     self.chance(0.85 if repeated else 0.3))
        if not self.wants("conditions"):
            return assignment
        otherwise = (self.statement(scope),) if self.chance(0.3) else ()
        return Branch(self.condition(scope), (assignment,), otherwise)

    def block(self, scope: Scope, depth: int) -> list[Statement]:
        """Statements whose deepest loop nest has `depth` more levels."""
        if not depth:
            return [self.statement(scope)
                    for _ in range(self.pick((1, 1, 1, 2, 3)))]
        if scope and depth == 1 and self.chance(0.3):
            return self.accumulation(scope)
        if scope and depth <= 2 and self.chance(0.1):
            return self.through_scratch(scope)
        loop = self.loop(scope)
        body = self.block((*scope, loop.counter), depth - 1)
        result: list[Statement] = [replace(loop, body=tuple(body))]
        if self.chance(0.25):
            sibling = self.block(scope, self.random.randint(0, depth))
            result = self.pick((result + sibling, sibling + result))
        return result

    def sweep(self, target: Array, sources: Sequence[Array]) -> Statement:
        loops: list[Loop] = []
        for depth, counter in enumerate("ijk"[:target.rank]):
            size = variable(self.sizes[depth % len(self.sizes)])
            loops.append(Loop(counter, Affine.of(1), size + -1,
                              step=-1 if self.wants("downward") else 1))
        reach = self.pick(((-1, 0, 0, 1), (-1, 0, 0, 1), (-1, 0),
                           (-2, -1, 0, 0, 1, 2)))

        def near(array: Array, offsets: Sequence[int]) -> Access:
            return Access(array.name, tuple(
                Subscript(variable(loop.counter) + self.pick(offsets))
                for loop in loops))

        floating = target.element in FLOATS
        points = self.random.randint(1, 5)
        value: Expression = Operation(
            "(" + " + ".join(f"{{{i}}}" for i in range(points)) + ")",
            tuple(self.converted(near(self.pick(sources), reach), floating)
                  for _ in range(points)))
        value = (self.scaled(value, 1 / points) if floating
                 else Operation(f"{{0}} / {points}", (value,)))
        nest: Statement = Assignment(near(target, (0,)), "=", value)
        for loop in reversed(loops):
            nest = replace(loop, body=(nest,))
        return nest

    def stencil(self) -> list[Statement]:
        """Sweeps over grids that feed each other, or one grid in place."""
        rank = self.pick((1, 2, 2, 2, 3))
        grids = [self.new_array(rank) for _ in range(self.pick((1, 2, 2, 3)))]
        sweeps = [
            self.sweep(grid, grids if self.chance(0.3) else [grids[g - 1]])
            for g, grid in enumerate(grids)]
        if self.chance(0.25):
            sweeps += self.block((), self.pick((0, 1, rank)))
        if self.chance(0.2):
            return sweeps
        return [Loop("t", Affine(), variable("steps"), tuple(sweeps))]

    def call(self, body: Sequence[Statement], edges: Sequence[int]) -> Call:
        sizes = [self.pick(edges) + self.pick((-1, 0, 1, 3))
                 for _ in PARAMETERS]
        shapes = layout.shapes(body).values()
        while True:
            values = Call(tuple(sizes)).values
            if layout.count_instances(body, values) <= MAX_INSTANCES and all(
                    layout.count_elements(shape, values) <= MAX_ELEMENTS
                    for shape in shapes) or max(sizes) == 1:
                return Call(tuple(sizes))
            largest = sizes.index(max(sizes))
            sizes[largest] = (sizes[largest] + 1) // 2

    def overlap(self) -> Overlap | None:
        pairs = [(a.name, b.name)
                 for a, b in itertools.permutations(self.arrays, 2)
                 if a.element == b.element and not (a.restrict or b.restrict)]
        if not pairs:
            return None
        return Overlap(*self.pick(pairs), self.pick((0, 0, 1, 3, 8, 40)))

    def case(self) -> Case:
        body = (self.stencil() if self.chance(0.25)
                else self.block((), self.pick((1, 2, 2, 2, 3, 3, 3, 3, 3, 4))))
        calls = [self.call(body, edges)
                 for edges in (EDGES, EDGES, EDGES[-6:], EDGES[:1], EDGES[:5])]
        calls.append(replace(self.call(body, EDGES[:10]),
                             overlap=self.overlap()))
        target = self.pick(("cpu", "multicore"))
        scheduler = self.pick(SCHEDULERS)
        options = [f"-isochron-target={target}",
                   f"-isochron-scheduler={scheduler}"]
        options += ["-isochron-force"] * self.chance(0.9)
        options += [f"-isochron-{name}={self.pick(values)}"
                    for name, values in MACHINES.items() if self.chance(0.3)]
        flags = ["-O3", *(flag for flag in OTHER_FLAGS if self.chance(0.12))]
        constant_sizes = self.chance(0.2)
        # Last, so that the rest does not depend on the machine.
        flags.append(self.pick(runnable_levels()))
        return Case(tuple(body), tuple(self.arrays), tuple(calls),
                    self.counter_type, constant_sizes, tuple(flags),
                    tuple(options))


def generate(seed: int) -> Case:
    return Generator(seed).case()
