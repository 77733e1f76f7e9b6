"""A rendered room whose true boxes are known."""
