"""Reading and writing pictures, videos and bags."""
