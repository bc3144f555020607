"""What both kinds of workbench show about a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kernelscope_engine.base.errors import BuildError, DeviceError
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.scene.plain.excerpt import parts_of
from kernelscope_engine.tracing.cost.profiles import PROFILES, Profile
from kernelscope_engine.tracing.trace import Trace
from lessons._kit.controls import Choice
from pages.shared import editor, exports, link, results
from pages.shared.attempts import Failure, is_loss
from tools import verdict
from tools.export.material import Material
from tools.workbench import costs

NOT_AGAIN = "It is not tried again until you press Run."
_PART = "part"
_OWN = "own"
_PROFILE = Choice("profile", "Counted for", (*PROFILES, _OWN))
_NUMBERS = {
    "width": Choice("warp", "Sub-group width", (2, 4, 8, 16, 32, 64)),
    "segment_bytes": Choice("segment", "Segment, in bytes", (16, 32, 64, 128, 256)),
    "banks": Choice("banks", "Banks", (4, 8, 16, 32, 64)),
}


def verdict_row(ran: editor.Draft) -> DeltaGenerator:
    layout = {"horizontal": True, "vertical_alignment": "center", "gap": "xsmall", "wrap": False}
    return editor.about(ran, "verdict", **layout)


def badge(is_good: bool | None, headline: str, details: Sequence[str] = ()) -> None:
    st.html(verdict.badge(is_good, headline, details))


def failure_badge(error: Failure) -> None:
    if isinstance(error, BuildError):
        badge(False, "Did not build", ["Click an error to see its line."])
    elif is_loss(error):
        badge(False, "Did not finish", [NOT_AGAIN])
    else:
        badge(False, "Did not run")


def chosen_part(trace: Trace) -> int | None:
    """Of a recording that is too long to animate whole."""
    numbers = map(str, range(1, len(results.remembered("parts", parts_of, trace).labels) + 1))
    asked = st.query_params.get(_PART, "")
    return int(asked) - 1 if asked in numbers else None


def choose_part(trace: Trace) -> None:
    labels, usual = results.remembered("parts", parts_of, trace)
    if len(labels) > 1:
        numbers = range(1, len(labels) + 1)
        st.selectbox(
            options=numbers,
            format_func=lambda number: f"Part {number} of {len(labels)}: {labels[number - 1]}",
            label_visibility="collapsed",
            width=330,
            **link.kept_in_url(Choice(_PART, "The part to animate", numbers), usual + 1),
        )


def driver_log(error: Failure) -> None:
    if isinstance(error, DeviceError) and error.log.strip():
        st.expander("What the driver said").code(error.log[:20_000], language=None)


def _profile_name() -> str:
    """A link that gives a number, and no profile, means the model that those numbers set."""
    asked = st.query_params.get(_PROFILE.key, "")
    has_numbers = any(choice.key in st.query_params for choice in _NUMBERS.values())
    return asked if asked in _PROFILE.options else _OWN if has_numbers else "nvidia"


def model() -> Profile:
    """The cost model's controls lie below the player, whose lock-step follows them."""
    asked = {field: (c, st.query_params.get(c.key, "")) for field, c in _NUMBERS.items()}
    numbers: dict[str, Any] = {f: int(n) for f, (c, n) in asked.items() if n in map(str, c.options)}
    return PROFILES.get(_profile_name()) or Profile(**numbers)


def _title(name: str) -> str:
    return PROFILES.get(name, Profile()).title


def show_costs(trace: Trace) -> None:
    st.header("What each line costs")
    with st.container(horizontal=True):
        bound = link.kept_in_url(_PROFILE, _profile_name())
        st.selectbox(options=_PROFILE.options, format_func=_title, width=200, **bound)
        for field, choice in _NUMBERS.items() if _profile_name() == _OWN else ():
            bound = link.kept_in_url(choice, getattr(Profile, field), is_always_written=True)
            st.selectbox(options=choice.options, width=170, **bound)
    st.html(Path(costs.__file__).with_suffix(".css"))
    st.html(results.remembered("costs", costs.as_html, trace, model()))
    is_cuda = trace.program.language == "cuda"
    st.caption(costs.about(model(), trace.program.language))
    st.caption(trace.say(results.ORDER) if is_cuda else results.ORDER_IS_A_MODEL)


def offer_exports(trace: Trace, scene: Scene) -> None:
    exports.offer(Material("workbench", trace.kernel, scene, f"recorded on {trace.device}"))
