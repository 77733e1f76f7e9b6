"""What the app and the flight console share."""
