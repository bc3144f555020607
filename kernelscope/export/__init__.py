"""Turns a scene into files for slides: pictures, a GIF, a page, arrays and a notebook."""
