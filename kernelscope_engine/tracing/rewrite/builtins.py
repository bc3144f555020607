"""The built-in functions that touch memory, and how each is recorded."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kernelscope_engine.tracing.parse.syntax import (
    Cursor,
    ValueType,
    children,
    is_constant,
    pointee,
    value_type,
)
from kernelscope_engine.tracing.parse.translated import ASSERT, BARRIER_OF_THE_REST, LIBRARY
from kernelscope_engine.tracing.rewrite.emit import Emitter, block
from kernelscope_engine.tracing.rewrite.uses import is_tested
from kernelscope_engine.tracing.sites import (
    ASYNC_COPY,
    COMPARE_AND_SWAP,
    EXCHANGE,
    FENCES,
    OF_THE_REST,
    SiteKind,
    Space,
)

_AFTER_ATOMIC = {
    "add": "{old} + {0}",
    "sub": "{old} - {0}",
    "inc": "{old} + 1",
    "dec": "{old} - 1",
    "min": "min({old}, {0})",
    "max": "max({old}, {0})",
    "and": "{old} & {0}",
    "or": "{old} | {0}",
    "xor": "{old} ^ {0}",
    "xchg": "{0}",
    "cmpxchg": "{old} == {0} ? {1} : {old}",
}


@dataclass(frozen=True)
class Call:
    cursor: Cursor
    name: re.Match[str]
    args: list[str]  # rewritten, in brackets
    emit: Emitter

    def target(self, position: int) -> tuple[Space | None, ValueType]:
        """Where the pointer argument at `position` points, and at what."""
        type_ = list(self.cursor.get_arguments())[position].type
        value = value_type(pointee(type_))
        assert value, "built-ins take pointers to numbers"
        return self.emit.target_space(type_), value

    def move(
        self, kind: SiteKind, space: Space, address: str, value: str, size: int, **fields: Any
    ) -> str:
        return self.emit.move(kind, self.cursor, space, address, value, size, **fields)

    def unchanged(self) -> str:
        return f"{self.name[0]}({', '.join(self.args)})"


def _vector_access(call: Call) -> str:
    """vloadN, vstoreN and their half forms: the real built-in runs on a private copy."""
    kind: SiteKind = "load" if call.name["direction"] == "load" else "store"
    *value, index, pointer = call.args
    space, element = call.target(-1)
    if space is None:
        return call.unchanged()
    lanes = int(call.name["lanes"] or 1)
    step = 4 if lanes == 3 and call.name["aligned"] else lanes
    alignment = element.size * (step if call.name["aligned"] else 1)
    copy = call.emit.temporary()
    # Without cl_khr_fp16 a half can be pointed at but not declared.
    storage = "ushort" if element.spelling == "half" else element.spelling
    declare = f"{storage} {copy}[{step}] __attribute__((aligned({alignment})));"
    private = f"{call.name[0]}({', '.join([*value, '0', f'({element.spelling} *){copy}'])});"
    address, size = f"{pointer} + (size_t){index} * {step}", lanes * element.size
    move = call.move(kind, space, address, copy, size, element=element.element, alignment=alignment)
    return block(declare, move, private) if kind == "load" else block(declare, private, move)


def _sub_group_block(call: Call) -> str:
    """Component j of lane l is element l + j * (sub-group size)."""
    space, element = call.target(0)
    assert space
    lanes, direction = int(call.name["lanes"] or 1), call.name["direction"]
    kind: SiteKind = "load" if direction == "read" else "store"
    alignment = 4 if (kind, space) == ("load", "global") else 16  # as the extension demands
    value = call.emit.temporary()
    declare = f"{element.spelling}{call.name['lanes']} {value}"
    address = f"({'__' + space} {element.spelling} *){call.args[0]} + get_sub_group_local_id()"
    stride = f"get_max_sub_group_size() * {element.size}"
    fields = {"element": element.element, "alignment": alignment, "lane_stride": stride}
    move = call.move(kind, space, address, f"&{value}", lanes * element.size, **fields)
    if kind == "load":
        return block(f"{declare};", move, f"{value};")
    return block(f"{declare} = {call.args[1]};", move)


def _async_copy(call: Call) -> str:
    """The work-group shares the elements out in turn, which is one order a device may use."""
    destination, source, length, *stride, event = call.args
    (to_space, element), (from_space, _) = call.target(0), call.target(1)
    assert to_space
    assert from_space
    emit = call.emit
    to, start, end, step, i, value, done = (emit.temporary() for _ in range(7))
    size = element.footprint  # a 3-vector is copied as a 4-vector
    fields = {"element": element.element, "name": ASYNC_COPY}
    index = {"global": f"{i} * {step} * {size}", "local": f"{i} * {size}"}
    digest = f"(({to} * KS__MIXER + {start}) * KS__MIXER + {end}) * KS__MIXER + {step}"
    return block(
        f"const ulong {to} = (size_t){destination}, {start} = (size_t){source},",
        f"{end} = {length}, {step} = {stride[0] if stride else 1};",
        f"event_t {done} = {event}; if (!{done}) {done} = ++ks__->copies;",
        emit.aside("copy", call.cursor, done, digest),
        f"for (ulong {i} = KS__LINEAR(get_local_id, get_local_size); {i} < {end};",
        f"{i} += KS__GROUP_SIZE) {{ uchar {value}[{size}];",
        call.move("load", from_space, f"{start} + {index[from_space]}", value, size, **fields),
        call.move("store", to_space, f"{to} + {index[to_space]}", value, size, **fields),
        f"}} {done};",
    )


def _wait_for_copies(call: Call) -> str:
    emit = call.emit
    total, events, i, event = (emit.temporary() for _ in range(4))
    read = f"{event} = {events}[{i}];"
    if emit.checks:
        read = call.move("load", "private", f"{events} + {i}", f"&{event}", 8)
    return block(
        f"const int {total} = {call.args[0]}; const event_t *{events} = {call.args[1]};",
        f"for (int {i} = 0; {i} < {total}; {i}++) {{ event_t {event}; {read}",
        emit.aside("wait", call.cursor, event),
        f"}} {_barrier(call, 'CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE')};",
    )


def _fences(flags: str) -> str:
    bits = (f"({flags} & CLK_{space.upper()}_MEM_FENCE ? {n} : 0)" for space, n in FENCES.items())
    return " | ".join(bits)


def _barrier(call: Call, flags: str = "") -> str:
    site, given = call.emit.site("barrier", call.cursor, 1), call.emit.temporary()
    return block(
        f"const cl_mem_fence_flags {given} = {flags or call.args[0]};",
        f"ks__arrive(ks__, {site}, {call.emit.depth}, {_fences(given)});",
        f"if (KS__WAITS) barrier({given}); (void)ks__->phase++;",
    )


def _barrier_of_the_rest(call: Call) -> str:
    """A thread that has returned waits too, but is not seen to."""
    site = call.emit.site("barrier", call.cursor, 1, name=OF_THE_REST)
    arrival = f"ks__arrive(ks__, {site}, {call.emit.depth}, {sum(FENCES.values())});"
    return block(f"if (!{call.args[0]}) {arrival}", f"{call.unchanged()}; (void)ks__->phase++;")


def _sub_group_barrier(call: Call) -> str:
    given = call.emit.temporary()
    return block(
        f"const cl_mem_fence_flags {given} = {call.args[0]};",
        call.emit.aside("sub-group barrier", call.cursor, "get_sub_group_id()", _fences(given)),
        f"if (!KS__SCOUTS) sub_group_barrier({given});",
    )


def _atomic(call: Call) -> str:
    """Runs the real atomic, and logs the value that it left."""
    space, element = call.target(0)
    emit, type_, size, operation = call.emit, element.spelling, element.size, call.name["operation"]
    name = {"cmpxchg": COMPARE_AND_SWAP, "xchg": EXCHANGE}.get(operation, "")
    fields = {"element": element.element, "name": name, "alignment": size, "space": space}
    site = emit.site("atomic", call.cursor, size, **fields)
    place, outside, old, new = (emit.temporary() for _ in range(4))
    operands = [emit.temporary() for _ in call.args[1:]]
    real = f"(volatile __{space} {type_} *)(ks__->base__{space}[{place}.buffer] + {place}.offset)"

    if number := call.name.groupdict().get("number"):  # one of CUDA's, which OpenCL lacks
        after = f"{LIBRARY}after_{number}({', '.join([old, *operands])})"
    else:
        after = _AFTER_ATOMIC[operation].format(*operands, old=old)

    def signal(kind: SiteKind) -> str:
        return emit.aside(
            kind, call.cursor, f"{place}.offset", buffer=f"{place}.buffer", space=space
        )

    # A ticket that is drawn again and again hands out work, and guards nothing.
    is_ticket = emit.loops and operation in ("inc", "dec", "add", "sub")
    is_let_in = f"{new} == {old}" if is_ticket else "1"
    return block(
        f"const ks__place {place} = ks__find(ks__, (size_t){call.args[0]},",
        f"KS__SHIFT(__{space}), ks__in__{space});",
        *(f"{type_} {name} = {arg};" for name, arg in zip(operands, call.args[1:], strict=True)),
        f"const bool {outside} = {place}.offset < 0 || {place}.offset > {place}.size - {size};",
        f"if (KS__HAS_LOCKS) {signal('release')}",
        f"{type_} {old} = {outside} || KS__SCOUTS || {place}.offset % {size} ?",
        f"({type_}){{0}} :" if number else "0 :",
        f"{call.name[0]}({', '.join([real, *operands])});",
        f"{type_} {new} = {after};",
        emit.log(site, new, f"{place}.buffer", f"{place}.offset", outside),
        f"if ({is_let_in}) {{ {signal('acquire')} ks__->polls++; }}" if _may_guard(call) else "",
        f"{old};",
    )


def _may_guard(call: Call) -> bool:
    """Whether what follows may wait for this atomic. One that swaps in a new sum only retries."""
    retries = call.name["operation"] == "cmpxchg" and not is_constant(children(call.cursor)[2])
    return call.emit.checks and not retries and is_tested(call.emit.tree, call.cursor)


def _second_result(call: Call) -> str:
    """fract and its kin, which store through their last argument."""
    *operands, pointer = call.args
    space, value = call.target(-1)
    if space is None:
        return call.unchanged()
    emit = call.emit
    fields = {"element": value.element, "alignment": value.footprint}
    first, second = emit.temporary(), emit.temporary()
    result = value_type(call.cursor.type)
    assert result
    return block(
        f"{value.spelling} {second};",
        f"const {result.spelling} {first} = {call.name[0]}({', '.join(operands)}, &{second});",
        call.move("store", space, pointer, f"&{second}", value.size, **fields),
        f"{first};",
    )


def _assertion(call: Call) -> str:
    tree = call.emit.tree
    claim = tree.readable(tree.source(children(call.cursor)[1]))
    site = call.emit.site("assertion", call.cursor, name=claim)
    return block(call.emit.failure(site, f"!{call.args[0]}")) if call.emit.checks else "(void)0"


def _prefetch(call: Call) -> str:
    """A hint, not an access; its address is not a real one here."""
    return f"({', '.join(f'(void){arg}' for arg in call.args)})"


BUILTINS: dict[str, Callable[[Call], str]] = {
    r"v(?P<direction>load|store)((?P<aligned>a)?_half)?(?P<lanes>\d*)(_rt[ezpn])?": _vector_access,
    r"intel_sub_group_block_(?P<direction>read|write)(_u[csil])?(?P<lanes>\d*)": _sub_group_block,
    r"async_work_group(_strided)?_copy": _async_copy,
    r"wait_group_events": _wait_for_copies,
    r"(work_group_)?barrier": _barrier,
    BARRIER_OF_THE_REST: _barrier_of_the_rest,
    r"sub_group_barrier": _sub_group_barrier,
    rf"atom(ic)?_(?P<operation>{'|'.join(_AFTER_ATOMIC)})": _atomic,
    rf"{LIBRARY}atomic_(?P<operation>[a-z]+)_(?P<number>\d+)__\w+": _atomic,
    ASSERT: _assertion,
    r"fract|frexp|lgamma_r|modf|remquo|sincos": _second_result,
    r"prefetch": _prefetch,
}
