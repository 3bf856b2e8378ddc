# GReaT, a pretrained language model tuned on rows as sentences (own environment; wants a GPU)
_target_: synthboard.generators.outside.models.Great
_environment_:
  requirements: [be-great==0.0.14, torch==2.13.0, transformers==5.27.1, pandas==2.3.3, numpy==2.4.6]
  setup: from be_great import GReaT; GReaT("${generator.llm}")
llm: distilbert/distilgpt2
epochs: 100
batch_size: 8
temperature: 0.7
max_length: null # in tokens; null is enough for the longest training row
_search_:
  temperature: {low: 0.6, high: 1.1}
