"""Tight labels, made after a capture by a segmentation model."""
