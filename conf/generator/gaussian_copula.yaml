# SDV's Gaussian Copula
_target_: synthboard.generators.sdv.models.GaussianCopula
default_distribution: beta
numerical_distributions: {}
enforce_min_max_values: true
enforce_rounding: true
_search_:
  default_distribution: {choices: [beta, norm, truncnorm, gamma, uniform]}
