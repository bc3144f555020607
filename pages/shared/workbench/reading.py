"""Reads the editor's text, and draws its form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kernelscope_engine.base.errors import BuildError, InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program
from kernelscope_engine.tracing.record.reading import Signature, read_kernels
from lessons._kit.controls import Choice
from pages.shared import link
from pages.shared.attempts import Failure, caught, is_loss
from pages.shared.editor import Heard
from pages.shared.text import literal
from pages.shared.workbench import belonging, form
from pages.shared.workbench.start import REFERENCE, Start
from tools.workbench.arguments import slots_of
from tools.workbench.guesses import first_values
from tools.workbench.running import Plan, own_program
from tools.workbench.setup import Setup
from tools.workbench.sizes import constants_of
from tools.workbench.values import LAUNCHES, RELEASE, Values, parameters_in, with_values

_LANGUAGES = {"auto": "As the text tells", "cuda": "CUDA", "opencl": "OpenCL C"}
_LANGUAGE = Choice("language", "Language", list(_LANGUAGES))
_KERNEL, _INSTANCE = "kernel", "template-arguments"
_LAST, _LAST_READABLE = "the last reading", "the last reading with a form"


@dataclass(frozen=True)
class _Reading:
    program: Program
    kernels: Mapping[str, Signature | InputError]


def language(start: Start) -> str:
    """Empty if the text is to tell."""
    return str(link.value_of(_LANGUAGE, _usual_language(start))).removeprefix("auto")


def _usual_language(start: Start) -> str:
    return start.setup.language if start.setup.language in _LANGUAGES else "auto"


def choose_language(start: Start) -> None:
    st.selectbox(
        options=_LANGUAGE.options,
        format_func=_LANGUAGES.__getitem__,
        help="A text with `__global__` is read as CUDA.",
        **link.kept_in_url(_LANGUAGE, _usual_language(start)),
    )


def planned(
    start: Start, heard: Heard, text: Setup, device: Device, notices: DeltaGenerator
) -> tuple[Setup, Plan | Failure]:
    """The text with its form. While it cannot be read, the form of the last that could stays."""
    wanted = st.query_params.get(_KERNEL, start.setup.kernel)
    reading = _remembered(text, wanted if "<" in wanted else "", heard.draft.run, device)
    failure = None if isinstance(reading, _Reading) else reading
    if not failure:
        st.session_state[_LAST_READABLE] = start.key, reading
    key, shown = st.session_state.get(_LAST_READABLE, (None, None))
    source = next(iter(text.files.values()))
    if failure and (key != start.key or not any(_is_in(source, each) for each in shown.kernels)):
        st.caption("The form comes back, with your values, once the source can be read.")
        if not _is_in(source, text.kernel):
            return replace(text, kernel=""), failure
        return with_values(text, {**start.values, **belonging.in_the_address()}), failure

    name = _chosen_kernel(shown, start.setup.kernel)
    text = replace(text, kernel=name)
    if isinstance(signature := shown.kernels[name], InputError):
        return text, failure or signature
    slots = slots_of(signature.parameters)
    kernel = belonging.Kernel(name, signature.dimensions, frozenset(slot.name for slot in slots))
    with notices:
        given = belonging.settle(heard, kernel, not failure, has_changed=bool(start.released))
    if start.released and RELEASE in given:
        start = replace(start, values=start.released)
    is_the_start = _is_the_start(start, kernel)
    usual = _still_usable(start, shown.program, kernel) if is_the_start else {}
    if "global" in given or "grid" in given:
        other = LAUNCHES["global" in given]
        usual = {key: value for key, value in usual.items() if key not in other}
    is_judged = is_the_start and RELEASE not in given and _does_the_same(start, kernel)
    if not is_judged and REFERENCE not in heard.draft.files:
        text = replace(text, reference="")
    known, is_checked = usual | given, bool(text.reference)
    usual = first_values(shown.program, name, slots, kernel.dimensions, known, is_checked) | usual
    owner = f"{start.key} {kernel.label} {shown.program.language}"
    setup = with_values(text, form.ask(owner, shown.program, slots, usual, is_checked))
    return setup, failure or Plan(setup, device, shown.program, name, slots)


def _is_in(source: str, kernel: str) -> bool:
    return bool(re.search(rf"\b{re.escape(kernel.partition('<')[0])}\s*\(", source))


def _chosen_kernel(reading: _Reading, usual: str) -> str:
    kernels = reading.kernels
    name = link.value_of(Choice(_KERNEL, "", list(kernels)), None) or usual
    name = name if name in kernels else next(iter(kernels))
    # A template that has an instance need not be listed too.
    listed = [each for each in kernels if not name.startswith(f"{each}<")]
    if len(listed) > 1:
        st.session_state[_KERNEL] = name
        st.selectbox("Kernel", listed, key=_KERNEL, on_change=_choose, args=(_KERNEL, "{}"))
    template, _, arguments = name.removesuffix(">").partition("<")
    if arguments or "is a template" in str(kernels[name]):
        st.session_state[_INSTANCE] = arguments
        st.text_input(
            f"**{literal(template)}** :gray[template arguments]",
            key=_INSTANCE,
            placeholder="such as float, 256",
            on_change=_choose,
            args=(_INSTANCE, f"{template}<{{}}>"),
        )
    return str(name)


def _choose(widget: str, pattern: str) -> None:
    """Whoever types the template's name and brackets too means the same."""
    typed = st.session_state[widget].strip()
    is_whole = re.fullmatch(rf"(?:{re.escape(pattern.partition('<')[0])})?\s*<(.*)>", typed)
    link.write({_KERNEL: pattern.format(is_whole[1] if is_whole else typed) if typed else None})


def _is_the_start(start: Start, kernel: belonging.Kernel) -> bool:
    """Its values outlast an edit or a new name, but not another kernel."""
    known = parameters_in(start.values)
    is_akin = start.is_for(kernel.name) and (not known or bool(kernel.parameters & known))
    is_alike = kernel.parameters == known and kernel.could_own(start.values)
    return is_akin or is_alike or not start.setup.kernel


def _does_the_same(start: Start, kernel: belonging.Kernel) -> bool:
    """People paste over an example, and a copy has the parameters of a transpose."""
    is_named_so = start.setup.kernel.partition("<")[0] in kernel.name.lower()
    return not start.is_ours or (is_named_so and kernel.parameters == parameters_in(start.values))


def _still_usable(start: Start, program: Program, kernel: belonging.Kernel) -> Values:
    """Of its values, those that need no define or parameter that the edit has taken away."""
    original = Program("\n".join(start.setup.files.values()))
    had = {*constants_of(original), *parameters_in(start.values)}
    gone = had - {*constants_of(program), *kernel.parameters, "x"}  # x also parts two axes
    words = {key: set(re.findall(r"\w+", value)) for key, value in start.values.items()}
    return {key: value for key, value in start.values.items() if gone.isdisjoint(words[key])}


def _remembered(text: Setup, instance: str, run: str, device: Device) -> _Reading | Failure:
    """Only Run tries again what ran out of time."""
    call = text.files, text.defines, text.language, instance, device
    last = st.session_state.get(_LAST)
    if not last or last[0] != call or (is_loss(last[2]) and run not in ("", last[1])):
        last = st.session_state[_LAST] = call, run, caught(_read, *call)
    reading: _Reading | Failure = last[2]
    return reading


def _read(
    files: Mapping[str, str], defines: str, language: str, instance: str, device: Device
) -> _Reading:
    program = own_program(files, defines, language)
    kernels = read_kernels(program, device, instance)
    if "no kernel named" in str(kernels.get(instance)) and len(kernels) > 1:
        del kernels[instance]  # it was asked of an earlier text
    mistakes = [each for each in kernels.values() if isinstance(each, BuildError)]
    if len(mistakes) == len(kernels) == 1 and "<" not in next(iter(kernels)):
        raise mistakes[0]
    return _Reading(program, kernels)
