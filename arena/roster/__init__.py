"""Bots as people send them: files, folders and archives in, named sources out. Nothing here runs a bot."""
