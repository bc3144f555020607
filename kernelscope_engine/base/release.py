"""Which Kernelscope this is. The wheel takes its version from here."""

VERSION = "0.1.0"
