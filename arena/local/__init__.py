"""Bots in the caller's own process: loading, debugging, evaluating, playing and learning."""
