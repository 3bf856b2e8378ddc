# @package _global_
# Our fast generators on the full tables and the split of the TabSyn and TabDiff papers
defaults:
  - override /split: published
  - override /metrics: tabsyn
  - _self_

metrics:
  pair_trends: {}
  leak: {}

hydra:
  sweeper:
    params:
      dataset: adult,default,shoppers,magic
      generator: boosted,cart,arf,smote
      seed: 0,1,2
