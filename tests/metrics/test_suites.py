"""The packaged suites keep up with the registry."""

import re

import pytest
from hydra import compose, initialize_config_dir

from support import ROOT
from synthboard.metrics.registry import packaged_metrics, request

SUITES = ROOT / "conf" / "metrics"


def composed(suites, *overrides):
    with initialize_config_dir(str(ROOT / "conf"), version_base=None):
        return compose(overrides=[f"+metrics={suites}", *overrides]).metrics


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.stem for path in SUITES.glob("*.yaml")))
def test_a_suite_names_only_registered_metrics(name):
    requests = [request(metric_id, entry) for metric_id, entry in composed(name).items()]
    assert requests


@pytest.mark.parametrize("pillar", ["fidelity", "utility", "privacy"])
def test_a_pillars_suite_describes_each_of_its_metrics(pillar):
    described = re.findall(r"^(\w+): \{\} +# \S", (SUITES / f"{pillar}.yaml").read_text(), re.M)
    registered = [name for name, metric in packaged_metrics().items() if metric.pillar == pillar]
    assert sorted(described) == registered


@pytest.mark.slow
def test_full_is_everything_and_suites_merge():
    from counterparts import COUNTERPARTS

    assert sorted(composed("full")) == list(packaged_metrics())
    assert set(composed("[standard,gretel]")) == {*composed("standard"), *composed("gretel")}
    assert set(COUNTERPARTS) <= set(composed("sdmetrics"))
