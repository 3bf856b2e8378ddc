# TabDDPM, sized for a few minutes on a CPU
_target_: synthboard.generators.diffusion.methods.TabDdpm
steps: 30000
max_epochs: 300
batch_size: 256
min_batches: 16
learning_rate: 3.0e-3
weight_decay: 0.0
width: 128
hidden: [256, 256, 128]
timesteps: 100
enable_gpu: true
accelerate: false
_search_:
  learning_rate: {low: 5.0e-4, high: 1.0e-2, log: true}
  max_epochs: {low: 50, high: 600, log: true}
  hidden: {choices: [[128, 128], [256, 256, 128], [256, 512, 256]]}
  timesteps: {choices: [100, 250]}
