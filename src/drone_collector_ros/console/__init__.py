"""The web page that flies the drone, draws boxes and reviews samples."""
