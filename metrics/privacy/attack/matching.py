"""The compiled loops that count who shares a fragment of a row."""

import numpy as np
from numpy.typing import NDArray

from synthboard.common.compiled import kernel
from synthboard.metrics.privacy.attack.linkage import Linkage
from synthboard.tabular.encoding import Ints

# People are compared with others whose fragment is about as common: 1, 2, 3–4, 5–8, … share it.
FREQUENCY_GROUPS = 7
# How far the share of members among those with a fragment can plausibly stray, as a z-score.
MAX_Z_SCORE = 2.5


@kernel
def match(
    codes: NDArray[np.int32],
    columns: Ints,
    owners: Ints,
    attacked: Ints,
    per_member: float,
    evidence: NDArray[np.float32],
    surprise: NDArray[np.float32],
    partners: Ints,
) -> None:
    """Fills `evidence` and `surprise` for the attacked rows, on one set of columns of `codes`.

    `codes` has the real rows first, and `per_member` is the synthetic rows per training row.
    Were the fragments published, the synthetic rows with a fragment would count the members who
    have it. The evidence is that count's share of the real rows, less the usual share. The surprise
    is −ln(how often it happens) where a fragment that only one person has occurs at all.

    `partners` gets the one synthetic row with a row's unique fragment, and in its second line
    the one other person's row that shares it; or −1.
    """
    real, rows = len(owners), codes.shape[1]
    keys = np.zeros(rows, np.uint64)
    for column in columns:
        for row in range(rows):
            mixed = (keys[row] ^ np.uint64(codes[column, row])) * np.uint64(0x9E3779B97F4A7C15)
            keys[row] = (mixed ^ (mixed >> np.uint64(29))) + np.uint64(1)

    # Open addressing, for the attacked rows' fragments alone.
    size = 4
    while size < 3 * len(attacked):
        size *= 2
    slot_keys, slot_mask = np.zeros(size, np.uint64), np.uint64(size - 1)
    # Real rows; synthetic rows; 1 + the only owner, or −1; the real rows' XOR; a synthetic row.
    tallies = np.zeros((size, 5), np.int32)
    slots = np.empty(len(attacked), np.int64)
    for turn in range(len(attacked) + rows):
        row = attacked[turn] if turn < len(attacked) else turn - len(attacked)
        slot = keys[row] & slot_mask
        while slot_keys[slot] != keys[row] and slot_keys[slot] != 0:
            slot = (slot + np.uint64(1)) & slot_mask
        if turn < len(attacked):
            slot_keys[slot], slots[turn] = keys[row], slot
        elif slot_keys[slot] == 0:
            continue
        elif row >= real:
            tallies[slot, 1] += 1
            tallies[slot, 4] = row
        else:
            alone = tallies[slot, 0] == 0 or tallies[slot, 2] == owners[row] + 1
            tallies[slot, 2] = owners[row] + 1 if alone else -1
            tallies[slot, 0] += 1
            tallies[slot, 3] ^= row

    groups = np.zeros(len(attacked), np.int8)
    totals, people = np.zeros(FREQUENCY_GROUPS), np.zeros(FREQUENCY_GROUPS)
    for place in range(len(attacked)):
        slot = slots[place]
        real_rows, synthetic_rows, alone = tallies[slot, 0], tallies[slot, 1], tallies[slot, 2] > 0
        partners[0, place] = tallies[slot, 4] if real_rows == synthetic_rows == 1 else -1
        paired = real_rows == 2 and not alone
        partners[1, place] = tallies[slot, 3] ^ attacked[place] if paired else -1
        sharing = 1 if alone else real_rows
        group = 0
        while group < FREQUENCY_GROUPS - 1 and sharing > 1 << group:
            group += 1
        evidence[place] = min(synthetic_rows / (1 + (sharing - 1) * per_member), 1.0)
        surprise[place], groups[place] = sharing, group
        totals[group] += evidence[place]
        people[group] += 1
    usual = totals / people
    rarity = -np.log(usual[0])
    for place in range(len(attacked)):
        share, reach = evidence[place], MAX_Z_SCORE / 2 / np.sqrt(surprise[place])
        evidence[place] = min(max(share - usual[groups[place]], -reach), reach)
        surprise[place] = rarity if groups[place] == 0 and share > 0 else 0.0


def load_attack_kernels() -> None:
    """Compiles the attack's kernels, or reads them from numba's cache, by matching one row."""
    codes, first = np.zeros((1, 2), np.int32), np.zeros(1, np.int64)
    result = np.zeros(1, np.float32)
    match(codes, first, first, first, 1.0, result, result.copy(), np.zeros((2, 1), np.int64))
    Linkage.of([], codes, 1).weigh(first, first)
