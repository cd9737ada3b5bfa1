"""Stored results as standings, seasons, gradebooks and exports, and what of them may be public."""
