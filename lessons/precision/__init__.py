"""The lesson on number formats."""
