# SDV's CTGAN, a conditional GAN
_target_: synthboard.generators.sdv.models.Ctgan
epochs: 300
batch_size: 500
embedding_dim: 128
generator_dim: [256, 256]
discriminator_dim: [256, 256]
generator_lr: 2.0e-4
generator_decay: 1.0e-6
discriminator_lr: 2.0e-4
discriminator_decay: 1.0e-6
discriminator_steps: 1
log_frequency: true
pac: 10
enable_gpu: true
enforce_min_max_values: true
enforce_rounding: true
_search_:
  batch_size: {choices: [100, 200, 500]}
  embedding_dim: {choices: [32, 64, 128, 256]}
  generator_lr: {low: 5.0e-5, high: 2.0e-3, log: true}
  discriminator_lr: {low: 5.0e-5, high: 2.0e-3, log: true}
  discriminator_steps: {low: 1, high: 3}
  log_frequency: {choices: [true, false]}
