# Adversarial random forests (Watson et al. 2023)
_target_: synthboard.generators.trees.arf.Arf
trees: 10
min_leaf: 5
max_rounds: 10
tolerance: 0.0
_search_:
  trees: {low: 10, high: 100, log: true}
  min_leaf: {low: 2, high: 100, log: true}
