# Sequential trees, as in synthpop: fast and faithful, but it memorises
_target_: synthboard.generators.trees.cart.Cart
min_leaf: 10
max_predictors: 30
# none, or as in synthpop: density or spline
smoothing: none
_search_:
  min_leaf: {low: 3, high: 200, log: true}
