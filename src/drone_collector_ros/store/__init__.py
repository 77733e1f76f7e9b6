"""A collected dataset on disk."""
