"""Logging, thread pools, sampling and process settings."""
