"""A bot in a locked process. docs/sandbox.md is the manual.

A bot is untrusted code, so its process never holds anything worth stealing. It is forked (`forking`) from
a clean helper (`zygote`) that was never told a seed, a deck or another bot's code, and has imported only
listed libraries (`libraries`, `preloading`). It locks itself down (`lockdown`), and only then imports
the bot (`child`). Whatever is not allowed is denied.

The referee's side (`process`) trusts nothing that comes back: replies are small and never unpickled, and
time is read from the kernel. A thread (`watchdog`) kills a bot that is over a limit, so the referee can
simply block on the pipe.

Bots' processes import this package, so this file imports nothing.
"""
