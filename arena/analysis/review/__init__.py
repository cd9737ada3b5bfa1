"""Finding the decisions that cost a bot the most."""
