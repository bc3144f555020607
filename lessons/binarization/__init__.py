"""The lesson on masks."""
