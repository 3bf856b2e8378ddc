# What `synthboard run` starts from. A comma in any override sweeps it.
defaults:
  - parallel
  - dataset: penguins
  - split: holdout
  - generator: gaussian_copula
  - metrics: standard
  - weighting: balanced
  - _self_
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0
rows: null # synthetic rows; null is as many as the training rows
threads: 1 # per fit
jobs: null # cells at once; null is what cores and memory allow
report: true
debug: false # fit one cell in the foreground, for print and breakpoint()

limits:
  seconds: null
  memory_gb: null

protection:
  outliers: null # medium, high or auto
  similarity: null # medium or high
  early_stopping: false

tune:
  trials: 0

hydra:
  output_subdir: null
  job:
    name: synthboard
    chdir: false
