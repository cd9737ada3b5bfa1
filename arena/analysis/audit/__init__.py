"""Looking for copies and collusion. It reports evidence, and leaves the judgement to a person."""
