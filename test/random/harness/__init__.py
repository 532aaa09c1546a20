"""Builds, launches and judges the random programs."""
