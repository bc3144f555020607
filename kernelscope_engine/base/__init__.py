"""Errors, limits, checks and wording, which every layer uses."""
