"""Tests whether the people whom a signal ranks highest are nearly all members.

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
class BetResult:
    log_gain: float = 0.0
    members: int = 0
    others: int = 0


def bet(signal: NDArray[Any], is_member: Flags, odds: float = ODDS) -> BetResult:
    """Bets down the ranking of signals above 0, ties together, and stops at the highest stake."""
    picked = np.flatnonzero(signal > 0)
    picked = picked[np.argsort(-signal[picked])]
    ends = np.flatnonzero(np.diff(signal[picked], append=0))
    members = is_member[picked].cumsum()[ends]
    gains = members * math.log(odds) - (ends + 1) * math.log1p(is_member.mean() * (odds - 1))
    if gains.max(initial=0) <= 0:
        return BetResult()
    best = gains.argmax()
    return BetResult(float(gains[best]), int(members[best]), int(ends[best] + 1 - members[best]))


def top_suspects_finding(signals: Signals, scores: Floats, is_member: Flags) -> Finding:
    """Runs one test over the learnt scores, the unlearnt signals and the isolated values."""
    learnt = bet(scores, is_member)
    # Each half's scores depend on the other half's labels, so only one half's evidence counts.
    bets = [(learnt.log_gain / 2, "many signals", learnt)]
    for name, signal in signals.direct.items():
        bets.append(((result := bet(signal, is_member)).log_gain, name, result))
    bet_count = len(bets) + 1
    for column in signals.isolated:
        result = bet(column.reproduced, is_member)
        gain = result.log_gain + bet(column.not_reproduced, is_member, ODDS_OF_ABSENCE).log_gain
        # The best of two stopping points each gains more than one bet could.
        gain -= math.log1p(gain) + math.log(len(signals.isolated))
        bets.append((gain, "values that stand apart", result))
    total_gain = scipy.special.logsumexp([gain for gain, _, _ in bets])
    p_value = min(bet_count * math.exp(-total_gain), 1.0)
    _, name, result = max(bets, key=lambda each: each[0])
    members, others = int(is_member.sum()), int((~is_member).sum())
    reason = (
        f"Going by {name}, an attack picks out {result.members:,} of {members:,} people who were "
        f"trained on, against {result.others:,} of {others:,} who were not."
    )
    share = result.members / members - result.others / others
    return Finding("people picked out", p_value, reason, is_large=True, share=share)
