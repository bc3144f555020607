"""Scenes, the parts that build them from recordings, and their two renderers."""
