# @package _global_
# The standing benchmark: 13 generators and the references on six datasets, cut to 21,000 rows
defaults:
  - override /split: thirds
  - override /metrics: [standard, gretel, tabsyn]
  - _self_

dataset:
  max_rows: 21000

hydra:
  sweeper:
    params:
      dataset: adult,bank,beijing,default,magic,shoppers
      generator: >-
        gaussian_copula,ctgan,tvae,boosted,cart,arf,smote,dp_vae,
        tabddpm_small,tabsyn_small,tabdiff_small,argn,mst,
        fresh,copy,noisy_copy,independent,uniform
      seed: 0
