# @package _global_
# SDV's three best-known models, two of ours and a plain copy, on two small datasets
hydra:
  sweeper:
    params:
      dataset: penguins,anes96
      generator: gaussian_copula,ctgan,tvae,boosted,cart,copy
      seed: 0,1,2
