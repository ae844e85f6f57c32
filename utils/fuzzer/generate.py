"""Makes a random case from a seed.

Each program draws its own probability for every feature, zero more often than
not. Most are then plain enough to reach the tiled and vector code, and a few
are dense with one oddity.
"""

import itertools
import random
from collections import defaultdict
from dataclasses import replace
from typing import Sequence, TypeVar

from fuzzer import blocking, images, layout, nonlinear
from fuzzer.program import (FLOATS, SIZES, Access, Affine, Array, Assignment,
                            Branch, Call, Case, Comparison, Expression, Loop,
                            Operation, Overlap, Statement, Subscript, variable)
from fuzzer.settings import Settings

T = TypeVar("T")
Scope = tuple[str, ...]

ELEMENTS = ("double",) * 5 + ("float",) * 4 + (
    "int", "int", "unsigned", "uint8_t", "int16_t", "int64_t")
COUNTER_TYPES = ("int",) * 7 + ("long", "long", "unsigned", "size_t", "short")
# Around the widths of vectors, register tiles and cache tiles.
EDGES = (2, 4, 6, 8, 12, 16, 16, 24, 32, 32, 48, 64, 64, 96, 128, 256, 512)
MAX_INSTANCES = (60_000,) * 12 + (300_000,) * 7 + (3_000_000,)
EMULATOR_SLOWDOWN = 10
MAX_ELEMENTS = 200_000
MAX_DEPTH = 4
USUAL_ASSIGNMENTS = 6
INDEX_FORMS = ("{0} / 2", "{0} % 2", "{0} % 3", "MIN({0}, 5)",
               "{0} * {0} / 8192")
FLOAT_FORMS = ("({0} * {1})", "({0} * {1})", "({0} - {1})", "({0} + {1})",
               "MIN({0}, {1})", "MAX({0}, {1})", "({0} / (2 + {1} * {1}))")
CALL_FORMS = ("sqrt(fabs({0} + {1}))", "fmin({0}, {1})", "fma({0}, {1}, {0})",
              "exp(-fabs({0} * {1}))", "sqrt({0} + {1} + 1.9)")
INTEGER_FORMS = ("({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} ^ {1})",
                 "MIN({0}, {1})", "MAX({0}, {1})", "({0} / ({1} % 5 + 6))",
                 "(Table[{0} & 7] + {1})")
LAGS = (1, 2, 2, 3, 4, 5, 7, 8, 16, 17, 33)


class Generator:
    def __init__(self, seed: int | str) -> None:
        self.random = random.Random(seed)
        self.is_image = random.Random(f"image {seed}").random() < 0.07
        self.rates: dict[str, float] = defaultdict(
            lambda: self.pick((0, 0, 0, 0, 0.1, 0.3, 0.6)))
        self.element = self.pick(ELEMENTS)
        self.storage = self.pick(("variable", "variable", "fixed", "flat",
                                  "global", "rows"))
        self.counter_type = self.pick(COUNTER_TYPES)
        self.reuse = self.pick((0.1, 0.3, 0.6, 1))
        self.triangles = self.pick((0, 0, 0.4, 0.8))
        self.sizes = SIZES[:self.pick((1, 3, 3))]
        self.arrays: list[Array] = []
        self.polynomials = self.pick(((),) * 4 + (tuple(self.random.sample(
            nonlinear.KINDS, self.pick((1, 1, 1, 2)))),))
        if "packed" in self.polynomials:
            self.triangles, self.sizes = 0.9, SIZES[:1]
        self.is_blocked = not self.polynomials and self.chance(0.05)
        # The arrays of rank 1 that hold triangles, and how.
        self.packings: dict[str, nonlinear.Packing] = {}

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def wants(self, feature: str) -> bool:
        return self.chance(self.rates[feature])

    def wants_polynomial(self, kind: str) -> bool:
        return kind in self.polynomials and self.chance(0.55)

    def new_array(self, rank: int, storage: str = "") -> Array:
        element = self.pick(ELEMENTS) if self.wants("mixed") else self.element
        if not rank:
            storage = self.pick(("local", "local", "result", "global"))
        storage = storage or self.storage
        if storage == "rows" and rank != 2:
            storage = "variable"
        self.arrays.append(Array(
            f"{'A' if rank else 's'}{len(self.arrays)}", element, rank,
            storage, self.wants("restrict")))
        return self.arrays[-1]

    def array(self, rank: int) -> Array:
        known = [array for array in self.arrays
                 if array.rank == rank and array.name not in self.packings]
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
        for kind, forms in nonlinear.SUBSCRIPTS.items():
            if self.wants_polynomial(kind):
                return Subscript(
                    self.pick(forms)(index, variable(self.pick(scope))))
        if self.wants("non-linear") and self.chance(0.2):
            return Subscript(index, self.pick(INDEX_FORMS))
        return Subscript(index)

    def packed_access(self, counters: Scope) -> Access:
        if not self.packings or not self.chance(self.reuse):
            self.packings[self.new_array(1).name] = self.pick(
                nonlinear.PACKINGS)
        name = self.pick(list(self.packings))
        # Triangular loops more often stay below an outer counter.
        row, column = sorted(counters, reverse=self.chance(0.15))
        return Access(name, (Subscript(
            self.packings[name](variable(row), variable(column))),))

    def access(self, scope: Scope, counters: Scope | None = None) -> Access:
        if counters is None:
            rank = min(len(scope), self.pick((1, 2, 2, 2, 2, 2, 3)))
            rank = 0 if self.wants("scalars") and self.chance(0.4) else rank
            counters = tuple(self.random.sample(scope, rank))
            if self.chance(0.6):
                counters = tuple(sorted(counters))
        if len(counters) == 2 and self.wants_polynomial("packed"):
            return self.packed_access(counters)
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
        if scope and "condition" in self.polynomials:
            return nonlinear.condition(self.random, scope, self.sizes)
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
        counter = "ijkl"[len(scope)]
        for kind, vary in nonlinear.LOOPS.items():
            if self.wants_polynomial(kind):
                return vary(self.random, Loop(counter, low, high), scope)
        if scope and "packed" in self.polynomials and self.chance(0.6):
            high = variable(scope[-1]) + self.pick((0, 1))
        elif scope and self.chance(self.triangles):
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
        return Loop(counter, low, high, (), cap, step, shift)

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
        if not (self.wants("conditions")
                or self.wants_polynomial("condition")):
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

    def phases(self) -> list[Statement]:
        """A time loop around nests that cross the same few arrays."""
        self.reuse = 1
        for rank in (2, 2, self.pick((1, 2))):
            self.new_array(rank)
        nests = [nest for _ in range(self.pick((2, 2, 3)))
                 for nest in self.block((), self.pick((1, 2, 2, 2)))]
        return [Loop("t", Affine(), variable("steps"), tuple(nests))]

    def calls(self, body: Sequence[Statement], most: int) -> list[Call]:
        """Each runs at most `most` assignments."""
        shapes, trips = layout.shapes(body).values(), layout.trip_counts(body)

        def fits(call: Call) -> bool:
            values = call.values
            return layout.count_instances(trips, values) <= most and all(
                layout.count_elements(shape, values) <= min(most, MAX_ELEMENTS)
                for shape in shapes)

        def call(edges: Sequence[int]) -> Call:
            sizes = [*(self.pick(edges) + self.pick((-1, 0, 1, 3))
                       for _ in SIZES), self.pick(LAGS)]
            while max(sizes) > 1 and not fits(Call(tuple(sizes))):
                largest = sizes.index(max(sizes))
                sizes[largest] = (sizes[largest] + 1) // 2
            return Call(tuple(sizes))

        return [*map(call, (EDGES, EDGES, EDGES[-6:], EDGES[:1], EDGES[:5])),
                replace(call(EDGES[:10]), overlap=self.overlap())]

    def overlap(self) -> Overlap | None:
        pairs = [(a.name, b.name)
                 for a, b in itertools.permutations(self.arrays, 2)
                 if a.element == b.element and not (a.restrict or b.restrict)]
        if not pairs:
            return None
        return Overlap(*self.pick(pairs), self.pick((0, 0, 1, 3, 8, 40)))

    def body(self) -> list[Statement]:
        if self.is_image:
            return [images.make_filter(self.random, self.new_array)]
        if self.chance(0.1):
            return self.phases()
        if not self.polynomials and self.chance(0.28):
            return self.stencil()
        return self.block((), self.pick((1, 2, 2, 2, 2, 3, 3, 3, 3, 4)))


def generate(seed: int, settings: Settings) -> Case:
    # Long programs take most of the time to compile, so few are kept.
    for attempt in itertools.count():
        generator = Generator(f"{seed} {attempt}" if attempt else seed)
        body = generator.body()
        if (len(layout.trip_counts(body)) <= USUAL_ASSIGNMENTS
                or generator.chance(0.25)):
            break
    most = generator.pick(MAX_INSTANCES)
    if "-isochron-target=gpu" in settings.options:
        most //= EMULATOR_SLOWDOWN
    calls = generator.calls(body, most)
    if generator.is_blocked:
        body = [blocking.block(nest, generator.random) for nest in body]
    return Case(seed, tuple(body), tuple(generator.arrays), tuple(calls),
                generator.counter_type, generator.chance(0.2), settings.flags,
                settings.options)
