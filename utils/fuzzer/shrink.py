"""Reduces a failing case, one greedy edit of its tree at a time."""

from dataclasses import replace
from typing import Any, Callable, Iterator

from fuzzer.program import (Access, Affine, Arithmetic, Array, Assignment,
                            Branch, Call, Case, Loop, Operation, Subscript,
                            parts, with_part)
from fuzzer.render import render_alone


def substitute(node: Any, counter: str, value: Affine) -> Any:
    if isinstance(node, Affine):
        return node.substitute(counter, value)
    for position, part in enumerate(parts(node)):
        node = with_part(node, position, substitute(part, counter, value))
    return node


def shorter(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    for position in range(len(items)):
        yield items[:position] + items[position + 1:]


def simpler_block(body: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    yield from shorter(body)
    for position, node in enumerate(body):
        before, after = body[:position], body[position + 1:]
        if isinstance(node, Branch):
            yield before + node.body + node.otherwise + after
        elif isinstance(node, Loop):
            first = node.low if isinstance(node.low, Affine) else Affine()
            yield before + substitute(node.body, node.counter, first) + after


def simpler_case(case: Case) -> Iterator[Case]:
    if len(case.calls) > 1:
        yield from (replace(case, calls=(call,)) for call in case.calls)
    yield from (replace(case, body=body) for body in simpler_block(case.body))
    yield replace(case, counter_type="int")
    yield from (replace(case, flags=case.flags[:1] + flags)
                for flags in shorter(case.flags[1:]))
    yield from (replace(case, options=options)
                for options in shorter(case.options))


def simpler_root(node: Any) -> Iterator[Any]:
    """Edits of the node itself, the boldest first."""
    if isinstance(node, Case):
        yield from simpler_case(node)
    elif isinstance(node, Loop):
        yield from (replace(node, body=b) for b in simpler_block(node.body))
        yield from (replace(node, cap=None), replace(node, shift=0),
                    replace(node, step=1), replace(node, stride=None),
                    replace(node, factor=None))
    elif isinstance(node, Branch):
        yield replace(node, otherwise=())
    elif isinstance(node, Assignment):
        yield from (replace(node, value=Operation("1")),
                    replace(node, operator="="))
    elif isinstance(node, Operation):
        yield from node.operands
        for position, operand in enumerate(node.operands):
            if isinstance(operand, Access):
                yield replace(node, operands=with_part(node.operands, position,
                                                       Operation("1")))
    elif isinstance(node, Arithmetic):
        yield from (node.left, node.right)
    elif isinstance(node, Subscript):
        yield Subscript(node.index)
    elif isinstance(node, Affine):
        yield Affine(node.terms)
        if len(node.terms) > 1:
            yield from (Affine(t, node.constant) for t in shorter(node.terms))
    elif isinstance(node, Array):
        yield replace(node, restrict=False)
    elif isinstance(node, Call):
        yield Call(node.sizes)
        for position, size in enumerate(node.sizes):
            yield replace(node, sizes=with_part(node.sizes, position,
                                                (size + 1) // 2))


def simpler(node: Any) -> Iterator[Any]:
    yield from simpler_root(node)
    for position, part in enumerate(parts(node)):
        for edited in simpler(part):
            yield with_part(node, position, edited)


def shrink(case: Case, still_fails: Callable[[Case], bool],
           attempts: int) -> Case:
    tried = {render_alone([case])}
    # Resuming where the last edit succeeded skips the ones that just failed.
    resume = 0
    while True:
        candidates = list(enumerate(simpler(case)))
        for position, candidate in candidates[resume:] + candidates[:resume]:
            text = render_alone([candidate])
            if text in tried:
                continue
            if len(tried) > attempts:
                return case
            tried.add(text)
            if still_fails(candidate):
                case, resume = candidate, position
                break
        else:
            return case
