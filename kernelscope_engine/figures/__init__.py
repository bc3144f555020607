"""The matplotlib renderer: stills of a scene, and charts."""
