"""Course systems' downloads and rosters."""
