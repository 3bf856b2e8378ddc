# TabDiff at its published settings, for a GPU
_target_: synthboard.generators.diffusion.methods.TabDiff
epochs: 8000
batch_size: 4096
min_batches: 1
learning_rate: 1.0e-3
linear_decay: false
last_numeric_weight: 0.0
width: 1024
token_width: 4
layers: 2
feed_forward: 128
sampling_steps: 50
enable_gpu: true
accelerate: true
_search_:
  learning_rate: {low: 2.0e-4, high: 3.0e-3, log: true}
  batch_size: {choices: [1024, 4096]}
  width: {choices: [256, 512, 1024]}
  token_width: {choices: [4, 8]}
