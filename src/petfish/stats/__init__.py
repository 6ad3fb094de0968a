"""Splits, the bootstrap and conformal calibration, on plain arrays."""
