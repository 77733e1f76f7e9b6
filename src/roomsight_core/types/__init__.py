"""The values that every part passes around."""
