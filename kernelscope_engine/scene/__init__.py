"""Panels, actions and tracks: all that the two renderers must agree on."""
