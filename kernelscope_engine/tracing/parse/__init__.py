"""From a kernel's text to its syntax tree and its parameters."""
