import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf
from studies import scheme

from support import ROOT
from synthboard.common.errors import InputError
from synthboard.metrics.registry import packaged_metrics
from synthboard.weighting.scheme import Weighting

SCHEMES = sorted(path.stem for path in (ROOT / "conf" / "weighting").glob("*.yaml"))


@pytest.mark.parametrize("name", SCHEMES)
def test_packaged_schemes_weigh_metrics_that_have_scores(name):
    metrics = packaged_metrics()
    assert set(scheme(name).metric_ids(related=True)) <= set(metrics)
    assert all(metrics[each].has_score for each in scheme(name).weighted_ids(related=True))


def test_a_scheme_asks_only_for_what_it_needs():
    fidelity = ["column_fidelity", "dependence", "multivariate_similarity", "detection"]
    fidelity.append("rule_violations")
    links = ["cardinality_fidelity", "intertable_dependence"]
    assert scheme("fidelity_only").metric_ids(related=False) == fidelity
    assert scheme("fidelity_only").metric_ids(related=True) == fidelity + links
    assert scheme("sqs").metric_ids(related=True) == ["sqs"]
    assert "leak" in scheme("release").metric_ids(related=False)
    assert "leak" not in scheme("release").weighted_ids(related=False)


def test_any_weight_can_be_overridden():
    overrides = ("weighting.pillars.utility=2", "weighting.fidelity.detection=0")
    found = scheme("privacy_first", *overrides)
    assert found.pillars == {"fidelity": 1, "utility": 2, "privacy": 3}
    assert "detection" not in found.metric_ids(related=False)


def test_a_users_scheme_starts_from_ours(tmp_path):
    (tmp_path / "weighting").mkdir()
    mine = "defaults: [release]\nfidelity: {my_metric: 2}\ngates: {leak: null}\n"
    (tmp_path / "weighting" / "mine.yaml").write_text(mine)
    with initialize_config_dir(str(tmp_path), version_base=None):
        config = compose(overrides=["+weighting=mine", "hydra.searchpath=[pkg://synthboard.conf]"])
    found = Weighting.from_config("mine", OmegaConf.to_container(config.weighting))
    assert found.metrics["fidelity"] == scheme().metrics["fidelity"] | {"my_metric": 2}
    assert found.gates == {}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pilars": {}}, "Did you mean 'pillars'"),
        ({"pillars": {"privcy": 1}}, "Did you mean 'privacy'"),
        ({"normalize": "rank"}, "Did you mean 'normalise'"),
        ({"normalise": "ranks"}, "Did you mean 'rank'"),
        ({"combine": {"pillars": "geometrc"}}, "Did you mean 'geometric'"),
        ({"combine": "geometric"}, "`combine` must hold"),
        ({"fidelity": ["sqs"]}, "`fidelity` must hold"),
        ({"fidelity": {"sqs": -1}}, "fidelity.sqs is -1"),
        ({"fidelity": {"sqs": "high"}}, "fidelity.sqs: Value 'high'"),
        ({"fidelity": {"sqs": float("nan")}}, "fidelity.sqs is nan"),
        ({"fidelity": {"sqs": 0}}, "No metric of fidelity"),
        ({"pillars": {"fidelity": 0}}, "No pillar"),
        ({"pillars": {"privacy": 1}}, "No metric of privacy"),
        ({"fidelity": {"sqs": [1]}}, "`fidelity.sqs` takes one value"),
        ({"gates": {"leak": 0}}, "`gates.leak` must hold"),
        ({"gates": {"leak": {}}}, "as in {max: 0}"),
        ({"gates": {"leak": {"maxx": 0}}}, "Did you mean 'gates.leak.max'"),
        ({"gates": {"dcr": {"min": 1, "max": 0}}}, "nothing could pass"),
    ],
)
def test_a_bad_scheme_is_refused_with_the_remedy(change, message):
    with pytest.raises(InputError, match=f"^Weighting 'mine': .*{message}"):
        Weighting.from_config("mine", {"fidelity": {"sqs": 1}} | change)
