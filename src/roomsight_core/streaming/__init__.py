"""Keeping up with a live camera: the latest frame, RGB-D pairing and health."""
