"""Tells a page whether its reader has scrolled past the player to a place."""

import streamlit as st

KEY = "reach"

_SCRIPT = """
export default ({ parentElement, data, setStateValue }) => {
  parentElement.stopWatching?.();
  let { isReached } = data;
  const root = parentElement.closest("[data-testid=stMain]");
  const observer = new IntersectionObserver(
    (entries) => {
      const now = entries.at(-1).isIntersecting;
      if (now != isReached) setStateValue("is_reached", (isReached = now));
    },
    { root, rootMargin: "100000px 0px 250px" },
  );
  // Until the player above has its height, this place is in view by accident.
  let timer;
  const player = () => root.querySelector("[class*=st-key-player]");
  const begin = () => {
    if (player()?.offsetHeight > 200) observer.observe(parentElement);
    else timer = setTimeout(begin, 100);
  };
  begin();
  return (parentElement.stopWatching = () => {
    clearTimeout(timer);
    observer.disconnect();
  });
};
"""


def is_reached() -> bool:
    """Whether this place is nearly in view, or above it. A change reruns the fragment."""
    known = bool(st.session_state.get(KEY, {}).get("is_reached"))
    component = st.components.v2.component(KEY, js=_SCRIPT, isolate_styles=False)
    # In a dict, since Streamlit would import pandas to learn whether a bare value is a table.
    component(key=KEY, data={"isReached": known}, on_is_reached_change=lambda: None)
    return known
