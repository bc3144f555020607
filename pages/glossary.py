"""The glossary."""

from pathlib import Path

import streamlit as st

from tools.course import glossary
from tools.course.route import HOME

with st.container(gap=None, key="heading"):
    st.title(glossary.TITLE)
    st.caption(glossary.AIM)
st.html(Path(__file__).with_suffix(".css"))
with st.container(key="glossary"):
    for heading, markdown in glossary.passages(lambda name: "./" if name == HOME else name).items():
        st.header(heading)
        st.markdown(markdown)
