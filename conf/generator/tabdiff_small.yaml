# TabDiff without its transformers, sized for a few minutes on a CPU
_target_: synthboard.generators.diffusion.methods.TabDiff
epochs: 200
batch_size: 256
min_batches: 16
learning_rate: 3.0e-3
linear_decay: true
last_numeric_weight: 3.0
width: 128
token_width: 8
layers: 0
feed_forward: 32
sampling_steps: 50
enable_gpu: true
accelerate: false
_search_:
  learning_rate: {low: 5.0e-4, high: 1.0e-2, log: true}
  epochs: {low: 50, high: 400, log: true}
  width: {choices: [64, 128, 192]}
  layers: {choices: [0, 1]}
