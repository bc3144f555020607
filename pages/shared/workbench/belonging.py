"""Keeps each form with its kernel. The address holds one kernel's values, and names it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import streamlit as st

from pages.shared import link
from pages.shared.attempts import caught
from pages.shared.editor import Heard
from pages.shared.text import literal
from tools.workbench.arguments import read_sizes
from tools.workbench.values import Values, is_of_a_form, marked_if_released, parameters_in

OWNER = "of"
_LAST, _OFFERED = "the last form's kernel", "the values of a file opened in "
_NOBODY = ""  # the owner of values whose link named none


@dataclass(frozen=True)
class Kernel:
    name: str
    dimensions: int
    parameters: frozenset[str]

    @property
    def label(self) -> str:
        return f"{self.name.partition('<')[0]}-{self.dimensions}d"

    def could_own(self, values: Mapping[str, str]) -> bool:
        launch = caught(read_sizes, "", values.get("global", values.get("grid", "")))
        spare_axes = launch[self.dimensions :] if isinstance(launch, tuple) else ()
        return parameters_in(values) <= self.parameters and set(spare_axes) <= {1}


def in_the_address() -> Values:
    return {key: st.query_params[key] for key in st.query_params if is_of_a_form(key)}


def put_in_the_address(values: Mapping[str, str], **others: str | None) -> None:
    changes = {**dict.fromkeys(in_the_address()), **values, **others}
    if any(st.query_params.get(key) != text for key, text in changes.items()):
        link.write(changes)


def offer(heard: Heard, values: Values) -> None:
    """To this draft's kernel, once that can be read."""
    st.session_state[_OFFERED + heard.draft.key] = values


def settle(heard: Heard, kernel: Kernel, is_on_screen: bool, has_changed: bool) -> Values:
    """This kernel's values, which the address then holds. Any others are put away for theirs.

    `has_changed` says that the usual values are no longer those of the first release.
    """
    forms, values, here = heard.forms, in_the_address(), (heard.draft.key, heard.editor)
    where, before = st.session_state.get(_LAST, (None, None))
    is_new_page = where != here
    owner = st.query_params.get(OWNER) or (_NOBODY if is_new_page else before.label)
    if has_changed and owner == _NOBODY:
        values = marked_if_released(values)
    if values and owner == _NOBODY and kernel.could_own(values):
        owner = kernel.label
    if owner != kernel.label:
        if values and is_new_page and forms.get(owner) != values:
            _say_that_the_kernel_is_missing(owner)
        if values:
            forms[owner] = values
        if kernel.label in forms:
            values = forms[kernel.label]
        elif forms.get(_NOBODY) and kernel.could_own(forms[_NOBODY]):
            values, forms[_NOBODY] = forms[_NOBODY], {}
        else:  # one that is only renamed keeps them
            is_alike = not is_new_page and replace(before, name=kernel.name) == kernel
            values = forms.get(before.label, {}) if is_alike else {}
    if is_on_screen:
        values = st.session_state.pop(_OFFERED + heard.draft.key, values)
    forms[kernel.label] = values
    put_in_the_address(values, **{OWNER: kernel.label if values else None})
    st.session_state[_LAST] = here, kernel
    return values


def _say_that_the_kernel_is_missing(owner: str) -> None:
    whose = f"the kernel {literal(owner.rpartition('-')[0][:40])}" if owner else "another kernel"
    st.info(
        f"This link has values for {whose}, but not its text, so they are not used. Paste that "
        "kernel, or ask for a link made by **Share**."
    )
