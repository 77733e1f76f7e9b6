"""What moved between two frames."""
