# TabSyn, sized for a few minutes on a CPU
_target_: synthboard.generators.diffusion.methods.TabSyn
epochs: 280
vae_epochs: 30
batch_size: 256
min_batches: 16
learning_rate: 3.0e-3
vae_learning_rate: 1.0e-2
linear_decay: true
beta: 3.0e-3
width: 128
token_width: 4
layers: 1
feed_forward: 32
sampling_steps: 50
enable_gpu: true
accelerate: false
_search_:
  learning_rate: {low: 5.0e-4, high: 1.0e-2, log: true}
  beta: {low: 1.0e-4, high: 1.0e-2, log: true}
  epochs: {low: 70, high: 560, log: true}
  width: {choices: [64, 128, 192]}
