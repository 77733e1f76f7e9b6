"""The browser app. It calls the Python API, and has no logic of its own."""
