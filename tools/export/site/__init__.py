"""The whole course as a static site."""
