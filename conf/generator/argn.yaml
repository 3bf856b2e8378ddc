# TabularARGN, MOSTLY AI's autoregressive network (own environment)
_target_: synthboard.generators.outside.models.Argn
_environment_:
  requirements: [mostlyai-engine==2.7.3, torch==2.13.0, pandas==2.3.3, numpy==2.4.6]
max_epochs: 100
batch_size: null # null lets the package choose
model: MOSTLY_AI/Medium
value_protection: true
_search_:
  model: {choices: [MOSTLY_AI/Small, MOSTLY_AI/Medium, MOSTLY_AI/Large]}
