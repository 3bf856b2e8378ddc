# Column by column from gradient-boosted conditional distributions
_target_: synthboard.generators.trees.boosted.Boosted
rounds: 200
learning_rate: 0.12
leaves: 16
min_leaf: 20
bins: 64
max_predictors: 30
target_models: 5
min_count: 5
_search_:
  learning_rate: {low: 0.03, high: 0.3, log: true}
  leaves: {low: 4, high: 64, log: true}
  min_leaf: {low: 5, high: 200, log: true}
  bins: {low: 16, high: 256, log: true}
