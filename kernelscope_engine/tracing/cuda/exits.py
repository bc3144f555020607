"""Plans for threads that return before a __syncthreads().

CUDA does not wait for them, but OpenCL needs every work-item at every barrier. So such a thread
stays on as a *stand-in*: it runs only what is the same for its whole block, which takes it to the
barriers of the others. There is no plan unless that alone decides which barriers are reached.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum

from kernelscope_engine.device.info import Device
from kernelscope_engine.tracing.cuda.nodes import VARIABLES, Node
from kernelscope_engine.tracing.cuda.unit import Unit

GONE = "ks__gone"  # the variable that is true in a stand-in
_LOOPS = "FOR_STMT", "WHILE_STMT", "DO_STMT", "CXX_FOR_RANGE_STMT"
_JUMPS = "RETURN_STMT", "BREAK_STMT", "CONTINUE_STMT"
_LISTS = "COMPOUND_STMT", "DECL_STMT"
_READS = "ARRAY_SUBSCRIPT_EXPR", "CXX_THIS_EXPR", "SWITCH_STMT", "CXX_FOR_RANGE_STMT"


class Spread(IntEnum):
    """How a value may differ among the threads of a block."""

    SAME = 0  # and a stand-in can work it out
    STORED = 1  # it comes from memory
    OWN = 2  # it comes from threadIdx or an atomic


def plan_for(unit: Unit, kernel: Node, device: Device) -> "Plan | None":
    if not any(each.kind == "RETURN_STMT" for each in kernel.walk()):
        return None
    plan = Plan(unit, kernel)
    # Next to such a branch, PoCL 3.1 takes one stand-in's way for the whole block's.
    if device.platform == "PoCL" and any(map(plan.may_pass_a_barrier, plan.branches)):
        return None
    return plan if plan.has_early_return and plan.is_sound else None


class Plan:
    def __init__(self, unit: Unit, kernel: Node) -> None:
        self.has_early_return, self.is_sound = False, True
        self.branches: set[Node] = set()  # each `if` whose condition is no constant
        self._unit, self._kernel = unit, kernel
        self._spreads = defaultdict[object, Spread](lambda: Spread.SAME)
        self._restarted: dict[int, Node] = {}  # counters, with the loop that each is new in
        self._waiting: dict[int, bool] = {}
        self._results: dict[int, Spread] = {}
        self._functions = {kernel.identity: kernel}
        self._has_changed = self.waits(kernel)
        while self._has_changed:
            self._has_changed = False
            for function in list(self._functions.values()):
                if function.body:
                    self._statement(function.body, function, Spread.SAME, ())

    def skips(self, node: Node) -> bool:
        """Whether a stand-in leaves out this statement, or the value of this parameter."""
        return self._spreads[self._key(node)] > Spread.SAME

    def may_pass_a_barrier(self, branch: Node) -> bool:
        jumps = any(each.kind in _JUMPS for each in branch.walk())
        return not self.skips(branch) and (jumps or any(self._waiting_calls(branch)))

    def waits(self, function: Node) -> bool:
        if function.identity not in self._waiting:
            self._waiting[function.identity] = function.meaning[0] == "barrier"
            if (body := (function.definition or function).body) and any(self._waiting_calls(body)):
                self._waiting[function.identity] = True
        return self._waiting[function.identity]

    def _waiting_calls(self, node: Node) -> Iterator[tuple[Node, Node]]:
        for call in node.walk():
            if call.kind == "CALL_EXPR" and call.callee and self.waits(call.callee):
                yield call, call.callee.definition or call.callee

    def _key(self, node: Node) -> object:
        if node.kind in VARIABLES:
            return node.identity, self._restarted.get(node.identity)
        return node.cursor.data[0], node.cursor.data[1]

    def _widen(self, node: Node, spread: Spread) -> None:
        if spread > self._spreads[self._key(node)]:
            self._spreads[self._key(node)], self._has_changed = spread, True

    def _statement(self, node: Node, function: Node, outer: Spread, around: Sequence[Node]) -> None:
        """`outer` is the spread of the conditions that lead here, in the statements `around`."""
        own, inner = self._parts(node)
        counter = _restarted(own[0]) if node.kind == "FOR_STMT" and own else None
        if counter and counter.identity not in self._restarted and self._unit.header(node)[0][0]:
            self._restarted[counter.identity] = node
            self._statement(node, function, outer, around)
            del self._restarted[counter.identity]
            self._widen(counter, self._spreads[counter.identity, node])
            return
        spread = max(
            self._spreads[self._key(node)], outer, self._of_node(node), *map(self._of, own)
        )
        for variable in (each for part in own for each in part.changed()):
            self._widen(variable, spread)
            spread = max(spread, self._spreads[self._key(variable)])
        self._widen(node, spread)
        if node.kind in ("BREAK_STMT", "CONTINUE_STMT"):
            ends = (*_LOOPS, "SWITCH_STMT") if node.kind == "BREAK_STMT" else _LOOPS
            self._widen(next(each for each in reversed(around) if each.kind in ends), spread)
        elif node.kind == "RETURN_STMT" and outer:
            self._return(node, function, outer, around)
        elif node.kind == "IF_STMT" and own[-1].value is None:
            self.branches.add(node)
        self.is_sound &= node.kind != "GOTO_STMT"
        for part in own:
            for call, callee in self._waiting_calls(part):
                self.is_sound &= not outer and not inner and not _is_conditional(call, part)
                self._enter(call, callee)
        for each in inner:
            self._statement(each, function, spread, (*around, node))

    def _parts(self, node: Node) -> tuple[list[Node], list[Node]]:
        """What it works out itself, and the statements inside it."""
        if node.kind in ("IF_STMT", "FOR_STMT", "SWITCH_STMT"):
            header, rest = self._unit.header(node)
            return [each for part in header for each in part], rest
        if node.kind == "DO_STMT":
            return node.children[1:], node.children[:1]
        if node.kind in (*_LOOPS, "CASE_STMT", "DEFAULT_STMT", "LABEL_STMT"):
            return node.children[:-1], node.children[-1:]
        return ([], node.children) if node.kind in _LISTS else ([node], [])

    def _return(self, node: Node, function: Node, outer: Spread, around: Sequence[Node]) -> None:
        """One that only some may take."""
        is_early = any(call.span > node.span for call, _ in self._waiting_calls(function))
        for loop in (each for each in around if each.kind in _LOOPS):
            is_early |= any(self._waiting_calls(loop))
            # A stand-in cannot tell when the last thread has left, so it needs an end of its own.
            test = self._unit.header(loop)[0][1] if loop.kind == "FOR_STMT" else []
            if not test or test[0].value is not None:
                self._widen(loop, outer)
        self.is_sound &= function is self._kernel or not is_early
        self.has_early_return |= is_early and outer == Spread.OWN

    def _enter(self, call: Node, callee: Node) -> None:
        if callee.identity not in self._functions:
            self._functions[callee.identity], self._has_changed = callee, True
        # An operator's first argument may be its object.
        for parameter, given in zip(callee.arguments[::-1], call.arguments[::-1], strict=False):
            self._widen(parameter, max(self._of(given), self._of_node(parameter)))

    def _of(self, node: Node) -> Spread:
        return max(map(self._of_node, node.walk()))

    def _of_node(self, node: Node) -> Spread:
        if node.kind == "CALL_EXPR":
            return self._of_result(node.callee) if node.callee else Spread.STORED
        if node.kind in VARIABLES:
            return self._of_variable(node)
        if node.kind == "DECL_REF_EXPR" and (named := node.referenced):
            return self._of_node(named)
        if node.kind == "MEMBER_REF_EXPR" and node.referenced:
            is_direct = node.operands and node.operands[0].type.kind == "record"
            return Spread(node.referenced.kind == "FIELD_DECL" and not is_direct)
        is_indirect = node.kind == "UNARY_OPERATOR" and node.operator in ("*", "&")
        return Spread(is_indirect or node.kind in _READS)

    def _of_variable(self, variable: Node) -> Spread:
        type_, (how, text) = variable.type, variable.meaning
        if how:
            return Spread.OWN if text == "get_local_id" else Spread.SAME
        if type_.kind == "record" and not type_.fields:  # such as a cooperative group
            return Spread.SAME
        # A __constant__ number that the host sets is an argument.
        is_fixed = "const" in type_.qualifiers if variable.initializer else variable.has("CONSTANT")
        is_constant = type_.is_number and is_fixed
        is_stored = type_.kind in ("array", "reference") or (variable.is_static and not is_constant)
        return max(self._spreads[self._key(variable)], Spread(is_stored))

    def _of_result(self, function: Node) -> Spread:
        """Apart from what its arguments bring."""
        how, text = function.meaning
        if how == "atomic" or "get_local_id" in text:
            return Spread.OWN
        if how:
            return Spread(how != "as")
        if function.identity not in self._results:
            self._results[function.identity] = Spread.SAME  # while it is under way
            self._results[function.identity] = self._of(function.definition or function)
        return self._results[function.identity]


def _restarted(start: Node) -> Node | None:
    """The `i` of `for (i = 0; ...)`. Older code has one for all its loops."""
    if start.kind != "BINARY_OPERATOR" or start.operator != "=":
        return None
    counter = start.children[0].named
    return None if counter is None or start.children[1].mentions({counter.identity}) else counter


def _is_conditional(call: Node, statement: Node) -> bool:
    """Whether an operator decides if it is made, or puts something before it."""
    return any(
        call in each.walk()
        for each in statement.walk()
        if each.kind == "CONDITIONAL_OPERATOR"
        or (each.kind == "BINARY_OPERATOR" and each.operator in ("&&", "||", ","))
    )
