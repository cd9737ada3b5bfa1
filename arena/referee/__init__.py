"""Playing games: one game, one sitting, one job."""
