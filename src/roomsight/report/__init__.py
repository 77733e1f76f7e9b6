"""What people look at: the replay report, and annotated frames."""
