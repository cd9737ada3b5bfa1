"""Where tasks run: the pool, the cluster and the run log."""
