"""Playing any format: trials, the estimate, and the one loop."""
