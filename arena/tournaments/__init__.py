"""Deciding what to play: settings, trials, plans, duels and the coordinator."""
