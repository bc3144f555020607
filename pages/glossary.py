"""The glossary."""

import streamlit as st

from kernelscope.ui import frame
from kernelscope.ui.blocks import show
from lessons import glossary
from lessons.catalog import PAGES
from lessons.route import HOME

frame.open_page("Glossary", PAGES)
with st.container(gap=None, key="heading"):
    st.title(glossary.TITLE)
    st.caption(glossary.AIM)
st.html(glossary.STYLE)
with st.container(key="glossary"):
    show(glossary.blocks(lambda name: "./" if name == HOME else name))
