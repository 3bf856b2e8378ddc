"""One verdict on what a sample gives away."""

from synthboard.metrics.definition import Measurement, metric
from synthboard.metrics.privacy.membership import leak_tests
from synthboard.metrics.tables import Tables


@metric(pillar="privacy", higher_is_better=False, has_score=False, needs_holdout=True, roles=())
def exposure(tables: Tables) -> Measurement:
    """0 for none, 1 for slight and 2 for serious. Where it doesn't apply, it is untested."""
    tests = leak_tests(tables).set_index("test")["significant"]
    if tests["exact copies"]:
        return Measurement(2, note="Training rows are copied.")
    if tests.any():
        return Measurement(1, note="The samples lie closer to training rows than to held-out ones.")
    return Measurement(0, note="No attack told training rows from held-out ones.")
