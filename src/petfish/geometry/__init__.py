"""Exact distances to convex hulls, at any dimension."""

from petfish.geometry.hull import hull_distance, hull_weights

__all__ = ["hull_distance", "hull_weights"]
