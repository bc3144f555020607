"""The lesson on sub-group alignment."""
