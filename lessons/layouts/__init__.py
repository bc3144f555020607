"""The lesson on interleaving and transposition."""
