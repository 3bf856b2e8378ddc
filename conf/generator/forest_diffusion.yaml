# ForestFlow and ForestDiffusion, on boosted trees (own environment)
_target_: synthboard.generators.outside.models.ForestDiffusion
_environment_:
  requirements: [ForestDiffusion==1.0.6, xgboost==3.2.0, pandas==2.3.3, numpy==2.4.6]
diffusion_type: flow # or vp, for diffusion
n_t: 50
duplicate_K: 100
n_estimators: 100
max_depth: 7
_search_:
  max_depth: {low: 3, high: 9}
  n_estimators: {low: 25, high: 200, log: true}
