"""Getting bots in: checks, ./bots, submitting, people and course downloads."""
