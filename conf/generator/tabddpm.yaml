# TabDDPM at the settings of the TabSyn and TabDiff papers, for a GPU
_target_: synthboard.generators.diffusion.methods.TabDdpm
steps: 100000
max_epochs: null
batch_size: 4096
min_batches: 1
learning_rate: 1.8e-3
weight_decay: 5.0e-4
width: 1024
hidden: [1024, 2048, 2048, 1024]
timesteps: 1000
enable_gpu: true
accelerate: true
_search_:
  learning_rate: {low: 1.0e-5, high: 3.0e-3, log: true}
  batch_size: {choices: [256, 4096]}
  steps: {choices: [5000, 20000, 30000, 100000]}
  width: {choices: [128, 1024]}
  timesteps: {choices: [100, 1000]}
