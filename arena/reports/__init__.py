"""Reading results back: standings, exported games, and verification."""
