# TabSyn at its published settings, for a GPU
_target_: synthboard.generators.diffusion.methods.TabSyn
epochs: 10001
vae_epochs: 4000
batch_size: 4096
min_batches: 1
learning_rate: 1.0e-3
vae_learning_rate: 1.0e-3
linear_decay: false
beta: 1.0e-2
width: 1024
token_width: 4
layers: 2
feed_forward: 128
sampling_steps: 50
enable_gpu: true
accelerate: true
_search_:
  learning_rate: {low: 2.0e-4, high: 3.0e-3, log: true}
  beta: {low: 1.0e-3, high: 1.0e-1, log: true}
  batch_size: {choices: [1024, 4096]}
  width: {choices: [256, 512, 1024]}
  token_width: {choices: [4, 8]}
