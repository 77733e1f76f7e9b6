"""Following a drawn box at camera rate, with no model."""
