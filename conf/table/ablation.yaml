# The variants of a generator, with the settings that differ as columns
defaults: [titles]
caption: Ablation.
label: tab:ablation
variants: true
settings: true
layout: averages
metrics:
  fidelity: Fidelity
  utility: Utility
  privacy: Privacy
  composite: Composite
