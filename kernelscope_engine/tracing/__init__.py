"""Rewrites a kernel to record itself, and turns its log into events and findings."""
