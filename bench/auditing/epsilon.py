"""The least epsilon that can explain an attack's success (Steinke, Nasr and Jagielski 2023)."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import binom

from synthboard.tabular.encoding import Flags, Floats

LEVEL = 0.05
# How many guesses are made must not depend on how they turn out.
GUESSED_SHARE, LEAST_GUESSES, MOST_GUESSES = 0.02, 100, 1000


def epsilon_of_attack(scores: Floats, is_member: Flags, delta: float) -> float:
    """Guesses that the highest scores are members'. No score may have read these `is_member`."""
    coins = scores.size
    guesses = int(min(max(GUESSED_SHARE * coins, LEAST_GUESSES), MOST_GUESSES, coins / 4))
    guessed = np.argsort(-scores.ravel(), kind="stable")[:guesses]
    return epsilon_lower(int(is_member.ravel()[guessed].sum()), guesses, coins, delta)


def epsilon_lower(right: int, guesses: int, coins: int, delta: float) -> float:
    """At 95% confidence, where each of `coins` people was in the training rows by a fair coin."""

    def excess(epsilon: float) -> float:
        # The chances of at least `right`, `right` − 1, … and 0 right guesses.
        tails = binom.sf(right - 1 - np.arange(right + 1), guesses, expit(epsilon))
        slack = np.max((tails[1:] - tails[0]) / np.arange(1, right + 1), initial=0)
        return float(tails[0] + 2 * coins * delta * slack - LEVEL)

    return 0.0 if excess(0) >= 0 else float(brentq(excess, 0, 30))
