"""A tournament that never ends: it ranks the current versions, and plays where it is least sure."""
