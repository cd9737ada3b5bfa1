"""The rule of earlier releases, whose overall table counts the rivals that a bot out-rates in each division.

It scores only the tournaments that they started. Those results were announced, so nothing here may change.
"""
