"""One public function for each command.

Arguments are named after the options of the commands, and results are the commands' JSON, as dicts.
None always means the command's default.
"""
