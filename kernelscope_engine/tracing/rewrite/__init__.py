"""From a syntax tree to a kernel that records itself."""
