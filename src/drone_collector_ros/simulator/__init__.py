"""A Tello on loopback, flying in the rendered room."""
