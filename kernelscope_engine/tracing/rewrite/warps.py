"""How CUDA's warp functions are recorded. device/warps.cl carries them out.

Each logs a *meeting*: its mask, and the lanes that came. A scout meets nobody, since its lanes go
their own ways on made-up data.
"""

from clang.cindex import CursorKind

from kernelscope_engine.device.warps import SHUFFLE, VOTE
from kernelscope_engine.tracing.parse.syntax import ValueType, children, value_type
from kernelscope_engine.tracing.parse.translated import as_written
from kernelscope_engine.tracing.rewrite.builtins import Call
from kernelscope_engine.tracing.rewrite.emit import block
from kernelscope_engine.tracing.sites import FENCES, SiteKind

_INT, _UINT = (ValueType(name, f"{name}32", 1, 4, 4) for name in ("int", "uint"))


def _meeting(call: Call, mask: str, present: str, source: str = "-1") -> str:
    lanes = f"upsample({present}, {mask})"
    return f"const uint {present} = KS__SCOUTS ? 0 : __ballot_sync({mask}, 1); " + call.emit.aside(
        "meeting", call.cursor, source, lanes, name=call.name[0]
    )


def _step(call: Call, kind: SiteKind, value: str, type_: ValueType, lanes: str = "0") -> str:
    """`lanes` is a shuffle's source, or the lanes of a vote."""
    name = call.name[0]
    if kind == "offer":  # it is named after its variable, if it is one
        given = call.emit.tree.unwrapped(children(call.cursor)[2])
        name = as_written(given.spelling) if given.kind == CursorKind.DECL_REF_EXPR else ""
    site = call.emit.site(kind, call.cursor, type_.size, element=type_.element, name=name)
    return call.emit.log(site, value, offset=lanes)


def _shuffle(call: Call) -> str:
    """What an absent lane gives is undefined in CUDA. Here it is 0, on every device."""
    type_, name = value_type(call.cursor.type), call.name[0]
    assert type_
    mask, value, operand, width, source, present = (call.emit.temporary() for _ in range(6))
    is_there = f"({present} >> {source} & 1)"
    return block(
        f"const uint {mask} = {call.args[0]}; {type_.spelling} {value} = {call.args[1]};",
        f"const int {operand} = {call.args[2]}, {width} = {call.args[3]};",
        f"const int {source} = ks__source{name}({operand}, {width});",
        _step(call, "offer", value, type_),
        _meeting(call, mask, present, source),
        f"if (!KS__SCOUTS) {{ {value} = {name}({mask}, {value}, {operand}, {width});",
        f"if (!{is_there}) {value} = 0; }}",
        _step(call, "shuffle", value, type_, f"{is_there} ? {source} : ~{source}"),
        f"{value};",
    )


def _vote(call: Call) -> str:
    mask, vote, result, present = (call.emit.temporary() for _ in range(4))
    type_ = _UINT if call.name[0] == "__ballot_sync" else _INT
    return block(
        f"const uint {mask} = {call.args[0]}; const int {vote} = (int){call.args[1]} != 0;",
        _step(call, "offer", vote, _INT),
        _meeting(call, mask, present),
        f"const {type_.spelling} {result} = KS__SCOUTS ? {vote} : {call.name[0]}({mask}, {vote});",
        _step(call, "vote", result, type_, present),
        f"{result};",
    )


def _syncwarp(call: Call) -> str:
    mask, present = call.emit.temporary(), call.emit.temporary()
    warp = "KS__LINEAR(get_local_id, get_local_size) / 32"
    fences_and_others = f"upsample(~{mask}, {sum(FENCES.values())}u)"
    return block(
        f"const uint {mask} = {call.args[0]};",
        _meeting(call, mask, present),
        call.emit.aside("sub-group barrier", call.cursor, warp, fences_and_others),
        f"if (!KS__SCOUTS) __syncwarp({mask});",
    )


def _activemask(call: Call) -> str:
    call.emit.site("meeting", call.cursor, name=call.name[0])  # so that a refusal has its line
    return call.unchanged()


WARP_FUNCTIONS = {
    SHUFFLE: _shuffle,
    VOTE: _vote,
    "__syncwarp": _syncwarp,
    "__activemask": _activemask,
}
