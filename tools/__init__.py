"""Products that are built on the lessons. Nothing here uses Streamlit."""
