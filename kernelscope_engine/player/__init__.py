"""The browser's renderer, and the Python that hands it a scene."""
