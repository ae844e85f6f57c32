"""Writes cases as a C program that prints a hash of each array."""

from functools import lru_cache
from pathlib import Path
from typing import Iterator, Sequence

from fuzzer import layout
from fuzzer.program import (FLOATS, PARAMETERS, Access, Affine, Arithmetic,
                            Array, Assignment, Branch, Call, Case, Comparison,
                            Expression, Index, Loop, Operation, Statement,
                            walk)

HEADER = Path(__file__).with_name("driver.h")
DRIVER = HEADER.with_suffix(".c")
SIGNED_TWIN = {"unsigned": "int", "size_t": "long"}
ARGUMENT_STORAGE = ("variable", "fixed", "flat", "rows")


def needs_signed_counters(body: Sequence[Statement]) -> bool:
    for node, loops in walk(tuple(body)):
        values: tuple[Index, ...] = ()
        if isinstance(node, Loop):
            if node.step < 0 or node.shift < 0:
                return True
            values = (node.low, node.high, node.cap or node.low)
        elif isinstance(node, Arithmetic):
            values = (node.left, node.right, node)
        if any(layout.deficit(value, loops) != Affine() for value in values):
            return True
    return False


def indent(lines: Iterator[str] | list[str]) -> list[str]:
    return ["  " + line for line in lines]


class Renderer:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.calls = case.calls[:1] if case.constant_sizes else case.calls
        self.shapes = layout.shapes(case.body)
        self.arrays = {array.name: array for array in case.arrays
                       if array.name in self.shapes}
        self.shifts: dict[str, int] = {}
        self.counter_type = case.counter_type
        if needs_signed_counters(case.body):
            self.counter_type = SIGNED_TWIN.get(case.counter_type,
                                                case.counter_type)

    def affine(self, value: Affine) -> str:
        def term(name: str, size: int) -> str:
            if shift := self.shifts.get(name):
                name = f"({name} {'-' if shift > 0 else '+'} {abs(shift)})"
            return name if size == 1 else f"{size} * {name}"

        terms = [(c < 0, term(name, abs(c))) for name, c in value.terms]
        if value.constant or not terms:
            terms.append((value.constant < 0, str(abs(value.constant))))
        terms.sort(key=lambda signed: signed[0])
        text = "".join(f" {'-' if minus else '+'} {t}" for minus, t in terms)
        return "-" * terms[0][0] + text[3:]

    def index(self, value: Index, offset: Affine = Affine()) -> str:
        if isinstance(value, Affine):
            return self.affine(value + offset)
        text = (f"({self.index(value.left)}) {value.operator} "
                f"({self.index(value.right)})")
        if offset == Affine():
            return text
        return f"{text} + ({self.affine(offset)})"

    def name(self, array: Array) -> str:
        """Globals of several cases share a file."""
        return array.name + f"_{self.case.seed}" * (array.storage == "global")

    def result(self, array: Array) -> str:
        return f"{array.name}_{self.case.seed}"

    def extents(self, array: Array, call: Call | None = None) -> list[str]:
        """In terms of the parameters, or their values in `call`."""
        extents = [dimension.extent for dimension in self.shapes[array.name]]
        if array.storage not in ("variable", "flat", "rows"):
            return [str(max(e.evaluate(c.values) for c in self.calls))
                    for e in extents]
        return [str(e.evaluate(call.values)) if call else self.affine(e)
                for e in extents]

    def access(self, access: Access) -> str:
        array = self.arrays[access.array]
        indices = []
        for subscript, dimension in zip(access.subscripts,
                                        self.shapes[array.name]):
            index = self.index(subscript.index, dimension.origin)
            indices.append(index if subscript.form == "{0}"
                           else subscript.form.format(f"({index})"))
        if array.storage == "flat":
            flat = indices[0]
            for index, extent in zip(indices[1:], self.extents(array)[1:]):
                flat = f"({flat}) * ({extent}) + ({index})"
            indices = [flat]
        return self.name(array) + "".join(f"[{index}]" for index in indices)

    def expression(self, node: Expression) -> str:
        if isinstance(node, Access):
            return self.access(node)
        if isinstance(node, Operation):
            return node.form.format(*map(self.expression, node.operands))
        if isinstance(node, Comparison):
            # No subtraction, which would wrap in unsigned counters.
            left, right = (self.affine(side.combine(Affine(), max)) for side
                           in (node.difference, node.difference * -1))
            return f"({left} {node.relation} {right})"
        return f"({self.index(node)})"

    def loop_header(self, loop: Loop) -> str:
        name = tested = loop.counter
        stride = self.affine((loop.stride or Affine.of(1)) * abs(loop.step))
        last = loop.shift - (loop.step < 0)
        low = self.index(loop.low, Affine.of(loop.shift))
        high = self.index(loop.high, Affine.of(last))
        if loop.factor:
            tested += f" * ({self.affine(loop.factor)})"
        if loop.cap:
            high = f"MIN({high}, {self.affine(loop.cap + last)})"
        control = (f"{high}; {name} >= {low}; {name} -= {stride}"
                   if loop.step < 0 else
                   f"{low}; {tested} < {high}; {name} += {stride}")
        return f"for ({self.counter_type} {name} = {control}) {{"

    def block(self, body: Sequence[Statement]) -> Iterator[str]:
        for node in body:
            if isinstance(node, Assignment):
                yield (f"{self.access(node.target)} {node.operator} "
                       f"{self.expression(node.value)};")
                continue
            if isinstance(node, Branch):
                yield f"if ({self.expression(node.condition)}) {{"
            else:
                self.shifts[node.counter] = node.shift
                yield self.loop_header(node)
            yield from indent(self.block(node.body))
            if isinstance(node, Branch) and node.otherwise:
                yield "} else {"
                yield from indent(self.block(node.otherwise))
            yield "}"

    def declaration(self, array: Array) -> str:
        extents = self.extents(array)
        if array.storage == "rows":
            return f"{array.element} **{array.name}"
        if array.storage in ARGUMENT_STORAGE:
            rows = [] if array.storage == "flat" else extents[1:]
            extents = ["restrict" * array.restrict, *rows]
        return (f"{array.element} {self.name(array)}"
                + "".join(f"[{extent}]" for extent in extents))

    def stored_in(self, *storage: str) -> list[Array]:
        return [a for a in self.arrays.values() if a.storage in storage]

    def kernel(self) -> Iterator[str]:
        size_type = "long" if self.counter_type == "size_t" else "int"
        parameters = [f"{size_type} {name}" for name in PARAMETERS]
        if self.case.constant_sizes:
            sizes = self.calls[0].values.items()
            yield from (f"#define {name} {value}" for name, value in sizes)
            parameters = []
        for array in self.stored_in("global"):
            yield f"{self.declaration(array)};"
        for array in self.stored_in("result"):
            yield f"{array.element} {self.result(array)};"
        parameters += map(self.declaration, self.stored_in(*ARGUMENT_STORAGE))
        yield "__attribute__((noinline))"
        yield (f"void kernel_{self.case.seed}("
               f"{', '.join(parameters) or 'void'}) {{")
        for array in self.stored_in("local", "result"):
            yield f"  {self.declaration(array)} = {{1}};"
        yield from indent(self.block(self.case.body))
        for array in self.stored_in("result"):
            yield f"  {self.result(array)} = {array.name};"
        yield "}"
        if self.case.constant_sizes:
            yield from (f"#undef {name}" for name in PARAMETERS)

    def count(self, array: Array, call: Call) -> str:
        return " * ".join(self.extents(array, call)) or "1"

    def allocations(self, call: Call) -> Iterator[tuple[Array, str]]:
        """The arguments that own memory, with their numbers of elements."""
        for array in self.stored_in(*ARGUMENT_STORAGE):
            count = self.count(array, call)
            if call.overlap and self.overlaps(call):
                if array.name == call.overlap.second:
                    continue
                if array.name == call.overlap.first:
                    second = self.count(self.arrays[call.overlap.second], call)
                    count = f"MAX({count}, {call.overlap.distance} + {second})"
            yield array, count

    def overlaps(self, call: Call) -> bool:
        names = {array.name for array in self.stored_in(*ARGUMENT_STORAGE)}
        return bool(call.overlap
                    and {call.overlap.first, call.overlap.second} <= names)

    def argument(self, array: Array, call: Call) -> str:
        if array.storage != "rows":
            return f"(void *){array.name}"
        rows, columns = self.extents(array, call)
        return (f"tableOfRows({array.name}, {rows}, "
                f"sizeof({array.element}) * {columns})")

    def call(self, call: Call) -> Iterator[str]:
        def describe(array: Array, count: str) -> str:
            return (f'"{array.name}", {count}, sizeof({array.element}), '
                    f"{int(array.element in FLOATS)}")

        for array, count in self.allocations(call):
            yield (f"{array.element} *{array.name} = "
                   f"allocate({describe(array, count)});")
        if call.overlap and self.overlaps(call):
            yield (f"void *{call.overlap.second} = "
                   f"{call.overlap.first} + {call.overlap.distance};")
        for array in self.stored_in("global"):
            yield (f"watch(&{self.name(array)}, "
                   f"{describe(array, self.count(array, call))});")
        for array in self.stored_in("result"):
            yield f"watch(&{self.result(array)}, {describe(array, '1')});"
        arguments = [*map(str, () if self.case.constant_sizes else call.sizes),
                     *(self.argument(array, call)
                       for array in self.stored_in(*ARGUMENT_STORAGE))]
        yield f"kernel_{self.case.seed}({', '.join(arguments)});"
        yield "showResults();"

    def program(self) -> Iterator[str]:
        yield from self.kernel()
        yield ("\n__attribute__((optnone)) "
               f"void run_{self.case.seed}(void) {{")
        for call in self.calls:
            yield from indent(["{", *indent(self.call(call)), "}"])
        yield "}\n"


@lru_cache(maxsize=256)
def render(case: Case) -> str:
    """The kernel and the function that calls it."""
    return "\n".join(Renderer(case).program())


def render_main(cases: Sequence[Case]) -> str:
    runs = (f"runApart({case.seed}, run_{case.seed});" for case in cases)
    return "\n".join(["__attribute__((optnone)) int main(void) {",
                      *indent(runs), "}\n"])


def render_alone(cases: Sequence[Case]) -> str:
    """A program that needs no other file, headed by its command."""
    flags = [*cases[0].flags,
             *(f"-mllvm {option}" for option in cases[0].options)]
    return "\n".join([
        f"// isochron-cc {' '.join(flags)} -lm", HEADER.read_text(),
        *map(render, cases), render_main(cases), "#pragma clang optimize off",
        DRIVER.read_text().replace(f'#include "{HEADER.name}"\n', "")])
