"""A lesson or a recording as files: pictures, a GIF, a page, arrays and a notebook."""
