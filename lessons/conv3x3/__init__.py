"""The lesson on half8 lane alignment."""
