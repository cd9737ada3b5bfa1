"""random: any legal move, each as likely as the next.

This is a whole bot, for both games and every Mission, and the one that all others should beat.
"""

import random

from arena import View


def choose(view: View) -> int:
    return random.choice(view.legal)
