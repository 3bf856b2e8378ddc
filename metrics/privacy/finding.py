"""The result of one privacy test, and the significance levels that it is held to."""

import math
from dataclasses import dataclass

# How often faultless samples may raise an alarm, over all tests and tables.
LEAK_LEVEL, SERIOUS_LEVEL = 0.01, 0.0001
# How many tests share each of those.
LEAK_TESTS, SERIOUS_TESTS = 7, 5
# From this AUC on, an attack tells members from others to a degree that matters.
SERIOUS_AUC = 0.6


@dataclass(frozen=True)
class Finding:
    test: str
    p_value: float
    # A sentence that says what was seen, and quotes no real value.
    reason: str
    # Whether it is large enough to be serious, if chance can't explain it.
    is_large: bool = False
    # The share of the training people who are given away one by one.
    share: float = 0.0
    # Set where it is too little to prove a leak, and too plain to call the exposure none. From 0
    # to 1, it is how much of a serious finding the score counts.
    suspicion: float | None = None

    def leaks(self, tables_scored: int) -> bool:
        return self.p_value < leak_level(tables_scored)

    def seriousness(self, tables_scored: int) -> float:
        """Returns from 0, where it only just counts as a leak, to 1, where it is serious."""
        if not (self.is_large and self.leaks(tables_scored)):
            return 0.0
        leak, serious = leak_level(tables_scored), serious_level(tables_scored)
        return math.log(max(self.p_value, serious) / leak) / math.log(serious / leak)


def leak_level(tables_scored: int) -> float:
    return LEAK_LEVEL / (LEAK_TESTS * tables_scored)


def serious_level(tables_scored: int) -> float:
    return SERIOUS_LEVEL / (SERIOUS_TESTS * tables_scored)
