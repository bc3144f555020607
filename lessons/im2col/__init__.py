"""The im2col lesson."""
