"""The built-in functions that touch memory, and how each is recorded."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from kernelscope_engine.tracing.parse.syntax import (
    Cursor,
    ValueType,
    pointee,
    pointee_space,
    value_type,
)
from kernelscope_engine.tracing.rewrite.emit import Emitter, block
from kernelscope_engine.tracing.trace import ASYNC_COPY, COMPARE_AND_SWAP, FENCES, SiteKind, Space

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
        return pointee_space(type_), value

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
    site = call.emit.site(kind, call.cursor, lanes * element.size, element.element, "", alignment)
    copy = call.emit.temporary()
    # Without cl_khr_fp16 a half can be pointed at but not declared.
    storage = "ushort" if element.spelling == "half" else element.spelling
    declare = f"{storage} {copy}[{step}] __attribute__((aligned({alignment})));"
    private = f"{call.name[0]}({', '.join([*value, '0', f'({element.spelling} *){copy}'])});"
    move = call.emit.move(site, space, f"{pointer} + (size_t){index} * {step}", copy)
    return block(declare, move, private) if kind == "load" else block(declare, private, move)


def _sub_group_block(call: Call) -> str:
    """Component j of lane l is element l + j * (sub-group size)."""
    space, element = call.target(0)
    assert space
    lanes, direction = int(call.name["lanes"] or 1), call.name["direction"]
    kind: SiteKind = "load" if direction == "read" else "store"
    alignment = 4 if (kind, space) == ("load", "global") else 16  # as the extension demands
    site = call.emit.site(kind, call.cursor, lanes * element.size, element.element, "", alignment)
    value = call.emit.temporary()
    declare = f"{element.spelling}{call.name['lanes']} {value}"
    address = f"({'__' + space} {element.spelling} *){call.args[0]} + get_sub_group_local_id()"
    stride = f"get_max_sub_group_size() * {element.size}"
    move = call.emit.move(site, space, address, f"&{value}", stride)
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
    load = emit.site("load", call.cursor, size, element.element, ASYNC_COPY)
    store = emit.site("store", call.cursor, size, element.element, ASYNC_COPY)
    index = {"global": f"{i} * {step} * {size}", "local": f"{i} * {size}"}
    return block(
        f"const ulong {to} = (size_t){destination}, {start} = (size_t){source},",
        f"{end} = {length}, {step} = {stride[0] if stride else 1};",
        f"for (ulong {i} = KS__LINEAR(get_local_id, get_local_size); {i} < {end};",
        f"{i} += KS__GROUP_SIZE) {{ uchar {value}[{size}];",
        emit.move(load, from_space, f"{start} + {index[from_space]}", value),
        emit.move(store, to_space, f"{to} + {index[to_space]}", value),
        f"}} event_t {done} = {event}; {done};",
    )


def _wait_for_copies(call: Call) -> str:
    return _barrier(call, "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")


def _barrier(call: Call, flags: str = "") -> str:
    """Logs its fences, and the chain of calls that led to it."""
    site = call.emit.site("barrier", call.cursor, 1, "uint8")
    given, fences = call.emit.temporary(), call.emit.temporary()
    bits = (f"({given} & CLK_{space.upper()}_MEM_FENCE ? {n} : 0)" for space, n in FENCES.items())
    return block(
        f"const cl_mem_fence_flags {given} = {flags or call.args[0]};",
        f"const uchar {fences} = {' | '.join(bits)};",
        call.emit.log(site, fences, "KS__BARRIER", "ks__path"),
        f"if (KS__WAITS) barrier({given}); (void)ks__->phase++;",
    )


def _atomic(call: Call) -> str:
    """Runs the real atomic, and logs the value that it left."""
    space, element = call.target(0)
    emit, type_ = call.emit, element.spelling
    name = COMPARE_AND_SWAP if call.name["operation"] == "cmpxchg" else ""
    site = emit.site("atomic", call.cursor, element.size, element.element, name, element.size)
    place, outside, old, new = (emit.temporary() for _ in range(4))
    operands = [emit.temporary() for _ in call.args[1:]]
    real = f"(volatile __{space} {type_} *)(ks__->base__{space}[{place}.buffer] + {place}.offset)"
    return block(
        f"const ks__place {place} = ks__find(ks__, (size_t){call.args[0]},",
        f"KS__SHIFT(__{space}), ks__in__{space});",
        *(f"{type_} {name} = {arg};" for name, arg in zip(operands, call.args[1:], strict=True)),
        f"const bool {outside} = {place}.offset < 0 ||",
        f"{place}.offset > {place}.size - {element.size};",
        f"{type_} {old} = {outside} || KS__SCOUTS || {place}.offset % {element.size} ? 0 :",
        f"{call.name[0]}({', '.join([real, *operands])});",
        f"{type_} {new} = {_AFTER_ATOMIC[call.name['operation']].format(*operands, old=old)};",
        emit.log(site, new, f"{place}.buffer", f"{place}.offset", outside),
        f"{old};",
    )


def _second_result(call: Call) -> str:
    """fract and its kin, which store through their last argument."""
    *operands, pointer = call.args
    space, value = call.target(-1)
    if space is None:
        return call.unchanged()
    emit = call.emit
    site = emit.site("store", call.cursor, value.size, value.element, "", value.footprint)
    first, second = emit.temporary(), emit.temporary()
    result = value_type(call.cursor.type)
    assert result
    return block(
        f"{value.spelling} {second};",
        f"const {result.spelling} {first} = {call.name[0]}({', '.join(operands)}, &{second});",
        emit.move(site, space, pointer, f"&{second}"),
        f"{first};",
    )


def _prefetch(call: Call) -> str:
    """A hint, not an access; its address is not a real one here."""
    return f"({', '.join(f'(void){arg}' for arg in call.args)})"


BUILTINS: dict[str, Callable[[Call], str]] = {
    r"v(?P<direction>load|store)((?P<aligned>a)?_half)?(?P<lanes>\d*)(_rt[ezpn])?": _vector_access,
    r"intel_sub_group_block_(?P<direction>read|write)(_u[csil])?(?P<lanes>\d*)": _sub_group_block,
    r"async_work_group(_strided)?_copy": _async_copy,
    r"wait_group_events": _wait_for_copies,
    r"(work_group_)?barrier": _barrier,
    rf"atom(ic)?_(?P<operation>{'|'.join(_AFTER_ATOMIC)})": _atomic,
    r"fract|frexp|lgamma_r|modf|remquo|sincos": _second_result,
    r"prefetch": _prefetch,
}
