"""Training pictures made from other pictures. Nothing here imports torch."""
