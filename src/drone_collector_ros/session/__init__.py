"""A capture: drawn boxes tracked through a live or recorded stream, and its samples saved."""
