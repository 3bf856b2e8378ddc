# DataSynthesizer's Bayesian network, without noise (own environment)
_target_: synthboard.generators.outside.models.BayesianNetwork
_environment_:
  python: "3.11"
  requirements: [DataSynthesizer==0.1.13, pandas==2.1.0, numpy==1.26.4]
degree: 2
histogram_bins: 20
_search_:
  degree: {low: 1, high: 2}
  histogram_bins: {low: 5, high: 40}
