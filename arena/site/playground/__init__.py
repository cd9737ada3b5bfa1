"""The playground's Python, which runs in the reader's browser. `arena.site.play_page` sends it there.

It has only msgspec and the standard library, one thread and no processes. Each import also delays the
reader's first move. `requests` is where the page's messages arrive.
"""
