# DataSynthesizer's PrivBayes: noisy, but its epsilon is no guarantee (own environment)
_target_: synthboard.generators.outside.models.PrivBayes
_environment_:
  python: "3.11"
  requirements: [DataSynthesizer==0.1.13, pandas==2.1.0, numpy==1.26.4]
epsilon: 0.1
degree: 2
histogram_bins: 20
