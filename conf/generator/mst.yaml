# MST (McKenna et al. 2021), with differential privacy (own environment; needs the extra `dp`)
_target_: synthboard.generators.outside.marginals.Mst
_environment_:
  python: "3.11"
  requirements: [dpmm==0.1.9, scipy==1.17.1]
epsilon: 1.0
delta: 1.0e-5
bins: 32
n_iters: 5000
