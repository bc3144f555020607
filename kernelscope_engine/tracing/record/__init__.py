"""Launches a rewritten kernel, and collects its trace."""
