"""The device check: every kernel, in every type and form, against NumPy."""
