"""What a game is: rules, states, views, chance and records. It knows nothing of processes or SQL."""
