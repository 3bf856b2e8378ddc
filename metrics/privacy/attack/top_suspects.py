"""Whether the people whom a signal points to most are nearly all members.

A gambler goes down the list and bets that each is one. If membership has nothing to do with the
signal, the chance that the stake ever grows x-fold is at most 1 / x (Ville's inequality), so no
threshold has to be chosen beforehand.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from synthboard.metrics.privacy.attack.signals import Signals
from synthboard.metrics.privacy.finding import Finding
from synthboard.tabular.encoding import Flags, Floats

# The bet is that a member is this many times as likely to be picked as anyone else. It gains only
# where the truth is about five times or more, so slight overfitting wins nothing at any size.
ODDS = 50.0
# And the bet that a value which nothing comes near is not a member's.
ODDS_OF_ABSENCE = 0.1


@dataclass(frozen=True)
class Picks:
    log_gain: float = 0.0
    members: int = 0
    others: int = 0


def bet(signal: NDArray[Any], is_member: Flags, odds: float = ODDS) -> Picks:
    """Stops where the stake is highest. Only figures above 0 count, equal ones together."""
    picked = np.flatnonzero(signal > 0)
    picked = picked[np.argsort(-signal[picked])]
    ends = np.flatnonzero(np.diff(signal[picked], append=0))
    members = is_member[picked].cumsum()[ends]
    gains = members * math.log(odds) - (ends + 1) * math.log1p(is_member.mean() * (odds - 1))
    if gains.max(initial=0) <= 0:
        return Picks()
    best = gains.argmax()
    return Picks(float(gains[best]), int(members[best]), int(ends[best] + 1 - members[best]))


def picked_out(signals: Signals, scores: Floats, is_member: Flags) -> Finding:
    """One test over the learnt scores, the signals that need no learning, and isolated values."""
    learnt = bet(scores, is_member)
    # Each half's scores depend on the other half's labels, so only one half's evidence counts.
    tries = [(learnt.log_gain / 2, "many signals", learnt)]
    for name, signal in signals.pointers.items():
        tries.append(((picks := bet(signal, is_member)).log_gain, name, picks))
    stakes = len(tries) + 1
    for gaps in signals.gaps:
        picks = bet(gaps.echoed, is_member)
        gain = picks.log_gain + bet(gaps.unechoed, is_member, ODDS_OF_ABSENCE).log_gain
        # The best of two stopping points each gains more than one bet could.
        gain -= math.log1p(gain) + math.log(len(signals.gaps))
        tries.append((gain, "values that stand apart", picks))
    p_value = min(stakes * math.exp(-scipy.special.logsumexp([gain for gain, _, _ in tries])), 1.0)
    _, name, picks = max(tries, key=lambda each: each[0])
    members, others = int(is_member.sum()), int((~is_member).sum())
    reason = (
        f"Going by {name}, an attack picks out {picks.members:,} of {members:,} people who were "
        f"trained on, against {picks.others:,} of {others:,} who were not."
    )
    share = picks.members / members - picks.others / others
    return Finding("people picked out", p_value, reason, grave=True, share=share)
