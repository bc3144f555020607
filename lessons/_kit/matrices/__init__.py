"""Scenes of the GEMM family's launches, which several lessons show."""
