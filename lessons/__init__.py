"""Each lesson's settings, presets, scene and prose. Nothing here uses Streamlit."""
