# SDV's TVAE, a variational autoencoder
_target_: synthboard.generators.sdv.models.Tvae
epochs: 300
batch_size: 500
embedding_dim: 128
compress_dims: [128, 128]
decompress_dims: [128, 128]
l2scale: 1.0e-5
loss_factor: 2
enable_gpu: true
enforce_min_max_values: true
enforce_rounding: true
_search_:
  batch_size: {choices: [50, 100, 200, 500]}
  embedding_dim: {choices: [16, 32, 64, 128]}
  l2scale: {low: 1.0e-7, high: 1.0e-3, log: true}
  loss_factor: {low: 1.0, high: 8.0, log: true}
