"""Where each object is, and how to get there."""
