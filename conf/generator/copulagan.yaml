# SDV's CopulaGAN: CTGAN on columns made Gaussian first
defaults:
  - ctgan
  - _self_
_target_: synthboard.generators.sdv.models.CopulaGan
default_distribution: beta
numerical_distributions: {}
_search_:
  default_distribution: {choices: [beta, norm, truncnorm]}
