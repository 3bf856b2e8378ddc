# REaLTabFormer, a transformer that stops before it copies (own environment; wants a GPU)
_target_: synthboard.generators.outside.models.Realtabformer
_environment_:
  requirements:
    [realtabformer==0.2.4, torch==2.13.0, transformers==4.57.6, pandas==2.3.3, numpy==2.4.6]
epochs: 1000
batch_size: 8
n_critic: 5
num_bootstrap: 500
