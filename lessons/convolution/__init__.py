"""The lesson on a whole convolution."""
