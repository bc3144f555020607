"""A kernel's parameters as a form. What the user sets is kept in the URL; the rest is usual."""

from collections.abc import Mapping, Sequence

import streamlit as st

from kernelscope_engine.device.launch import Program
from lessons._kit.controls import Choice, Number, Text
from pages.shared import link
from pages.shared.text import literal
from pages.shared.workbench import belonging
from tools.workbench.arguments import FILLS, RAW_TYPES, TYPED, Slot
from tools.workbench.values import LAUNCHES, MOST_SEED, Values, parameters_in

_ARITHMETIC = "It may be arithmetic on the kernel's numbers and defines"
_LAUNCH = {
    "global": (
        "Global size",
        f"Work-items, x first, such as 64 or 8x8. {_ARITHMETIC}: `cdiv(n,16)*16`.",
    ),
    "local": ("Local size", ""),
    "grid": ("Grid", f"Blocks, x first, such as 4 or 2x2. {_ARITHMETIC}: `cdiv(n,256)`."),
    "block": ("Block", "Threads in each block, x first."),
}
_SHAPE_HELP = (
    f"Such as 64 or 6x7. {_ARITHMETIC}: `M x K`. Another buffer's name passes that array again; "
    "NULL passes none."
)
_FILL_HELP = "*output* starts as junk: to read an element first, or never write it, is a finding."
_SIZES_HELP = "For sizes that the kernel does not take. The other fields can then use them."
_TOLERANCE_HELP = (
    "How far the result may lie from the NumPy reference: 1e-4, `rtol=1e-3 atol=1e-6` or `exact`. "
    "By default whole numbers must be equal, and floats may differ by their rounding."
)
_MOST_LISTED = 40


def choose(
    key: str, label: str, options: Sequence[str], default: str, help: str = "", owner: str = ""
) -> str:
    bound = link.kept_in_url(Choice(key, label, options), default, owner=owner)
    return str(st.selectbox(options=options, help=help or None, **bound))


def _text(
    owner: str, key: str, label: str, default: str, help: str = "", placeholder: str = ""
) -> str:
    bound = link.kept_in_url(Text(key, label), default, owner=owner)
    st.session_state[bound["key"]] = st.query_params.get(key, default)  # however long it is
    return str(
        st.container(key=key).text_input(help=help or None, placeholder=placeholder, **bound)
    )


def ask(
    owner: str, program: Program, slots: Sequence[Slot], usual: Mapping[str, str], is_checked: bool
) -> Values:
    """All that the fields hold. `owner` names their kernel."""
    values: Values = {}

    def field(key: str, label: str, help: str = "", placeholder: str = "") -> None:
        values[key] = _text(owner, key, label, usual.get(key, ""), help, placeholder)

    with st.expander("**Launch**", expanded=True):
        keys, is_long = LAUNCHES["grid" in usual], _is_long(usual)
        places = [st.container(), st.container()] if is_long else st.columns(2, gap="xxsmall")
        for key, place in zip(keys, places, strict=True):
            with place:
                field(key, *_LAUNCH[key], "automatic" * (key == "local"))
    with st.expander("**Arguments**", expanded=True):
        plain = [slot for slot in slots if slot.kind != "buffer"]
        across = 3 if len(plain) == 3 and all(len(slot.name) < 3 for slot in plain) else 2
        for first in range(0, len(plain), across):
            for slot, place in zip(plain[first:], st.columns(across, gap="xxsmall"), strict=False):
                note = program.say("local bytes") if slot.kind == "local" else slot.type_name
                with place:
                    field(f"arg_{slot.name}", _label(slot, note))
        for slot in slots:
            if slot.kind == "buffer":
                values |= _buffer(owner, slot, usual)
    is_set = any(key in st.query_params or key in usual for key in ("sizes", "seed", "tolerance"))
    with st.expander("**More**", expanded=is_set or is_checked):
        left, right = st.columns(2, gap="xxsmall")
        with left:
            field("tolerance", "Tolerance", _TOLERANCE_HELP, "automatic")
        seed = link.kept_in_url(
            Number("seed", "Seed", 0, MOST_SEED), int(usual.get("seed", 0)), owner=owner
        )
        values["seed"] = str(right.number_input(min_value=0, max_value=MOST_SEED, **seed))
        field("sizes", "Named sizes", _SIZES_HELP, "such as B=4, T=8")
    if belonging.in_the_address():
        st.button("Put the usual values back", on_click=_reset, type="tertiary")
    return values


def list_unread(values: Mapping[str, str]) -> None:
    """The form of a source that has not been read."""
    st.caption("The form can be changed once the kernel has run. It holds:")
    lines: dict[str, str] = {}
    for key, value in values.items():
        name = "".join(parameters_in({key: value})) or key
        lines[name] = f"{lines[name]}, {value[:80]}" if name in lines else f"{name}: {value[:80]}"
    st.text("\n".join([*lines.values()][:_MOST_LISTED]))


def _reset() -> None:
    belonging.put_in_the_address({})


def _is_long(usual: Mapping[str, str]) -> bool:
    """Half of the sidebar shows about this much."""
    key = "grid" if "grid" in usual else "global"
    return len(usual[key]) > 14


def _label(slot: Slot, note: str) -> str:
    return f"**{literal(slot.name)}** :gray[{note}]"


def _buffer(owner: str, slot: Slot, usual: Mapping[str, str]) -> Values:
    left, right = st.columns(2, gap="xxsmall", vertical_alignment="bottom")
    shape, numbers, fill, kind = (f"{n}_{slot.name}" for n in ("arg", "numbers", "fill", "type"))
    with right:
        usual_fill = usual[fill] if usual[fill] in FILLS else FILLS[0]
        values = {fill: choose(fill, "Fill", FILLS, usual_fill, _FILL_HELP, owner)}
    with left:
        if values[fill] == TYPED:
            about = "Numbers, such as 3 1 4 1 or [1 2; 3 4]."
            first = usual.get(numbers, "3 1 4 1")
            values[numbers] = _text(owner, numbers, _label(slot, "values"), first, about)
        else:
            values[shape] = _text(owner, shape, _label(slot, "shape"), usual[shape], _SHAPE_HELP)
    if slot.is_untyped:
        about = "The kernel casts this pointer, so its signature does not tell."
        first = usual[kind] if usual.get(kind) in RAW_TYPES else "float32"
        values[kind] = choose(kind, _label(slot, "holds"), RAW_TYPES, first, about, owner)
    return values
