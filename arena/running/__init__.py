"""Playing games: the referee loop, the jobs that a schedule is cut into, and the workers that run them."""
