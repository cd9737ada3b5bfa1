"""What stored games say beyond the standings: audits, reviews and each bot's figures."""
