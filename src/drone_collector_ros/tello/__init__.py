"""The link to a Tello: commands, telemetry, video and the watchdog."""
