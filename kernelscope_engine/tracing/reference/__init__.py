"""A user's own NumPy, held against what their kernel computed."""
