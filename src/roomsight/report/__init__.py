"""The replay report."""
