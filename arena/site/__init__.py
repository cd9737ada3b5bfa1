"""Stored results in, pages out. The templates are in `templates/`."""
