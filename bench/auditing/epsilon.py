"""Finds the least epsilon that can explain an attack's success (Steinke et al. 2023)."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import binom

from synthboard.tabular.encoding import Flags, Floats

SIGNIFICANCE = 0.05
# How many guesses are made must not depend on how they turn out.
GUESSED_SHARE, MIN_GUESSES, MAX_GUESSES = 0.02, 100, 1000


def epsilon_of_attack(scores: Floats, is_member: Flags, delta: float) -> float:
    """Guesses that the top scores are members'. The scores must not depend on this `is_member`."""
    people = scores.size
    guesses = int(min(max(GUESSED_SHARE * people, MIN_GUESSES), MAX_GUESSES, people / 4))
    guessed = np.argsort(-scores.ravel(), kind="stable")[:guesses]
    return epsilon_lower_bound(int(is_member.ravel()[guessed].sum()), guesses, people, delta)


def epsilon_lower_bound(correct: int, guesses: int, people: int, delta: float) -> float:
    """Returns the bound at 95% confidence, where a fair coin put each person in or out."""

    def excess(epsilon: float) -> float:
        # The chances of at least `correct`, `correct` − 1, … and 0 right guesses.
        tails = binom.sf(correct - 1 - np.arange(correct + 1), guesses, expit(epsilon))
        slack = np.max((tails[1:] - tails[0]) / np.arange(1, correct + 1), initial=0)
        return float(tails[0] + 2 * people * delta * slack - SIGNIFICANCE)

    return 0.0 if excess(0) >= 0 else float(brentq(excess, 0, 30))
