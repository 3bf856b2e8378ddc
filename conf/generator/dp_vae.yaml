# A variational autoencoder with differential privacy (needs the extra `dp`)
_target_: synthboard.generators.private.dp_vae.DpVae
epsilon: 3.0
delta: 1.0e-5
epochs: 20
batch_size: 512
learning_rate: 0.02
hidden: 64
latent: 8
beta: 0.5
bins: 16
enable_gpu: true
secure_noise: false # `generate` sets it; no seed then repeats the fit
_search_:
  batch_size: {choices: [256, 512, 1024, 2048]}
  learning_rate: {low: 1.0e-3, high: 5.0e-2, log: true}
  hidden: {choices: [32, 64, 128]}
  latent: {choices: [4, 8, 16]}
  beta: {low: 0.2, high: 1.0}
  bins: {low: 8, high: 64, log: true}
