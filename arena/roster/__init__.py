"""Bots as people send them: files, folders and zips in, named sources out. Nothing here runs a bot."""
