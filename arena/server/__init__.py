"""`arena serve`: uploads, private pages and a live ladder."""
