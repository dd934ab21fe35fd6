"""Slow, obvious versions of the methods, straight from their definitions."""
