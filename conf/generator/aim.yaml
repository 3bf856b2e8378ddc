# AIM (McKenna et al. 2022), with differential privacy (own environment; needs the extra `dp`)
_target_: synthboard.generators.outside.marginals.Aim
_environment_:
  python: "3.11"
  requirements: [dpmm==0.1.9, scipy==1.17.1]
epsilon: 1.0
delta: 1.0e-5
bins: 32
n_iters: 1000
rounds: null # null is 16 for each column
degree: 2
max_model_size: 80
