# Fidelity, utility and privacy count alike, and neither a copy nor noise can win
pillars:
  fidelity: 1
  utility: 1
  privacy: 1
fidelity:
  column_fidelity: 1
  # The metrics beside it reward single columns, which shuffling keeps.
  dependence: 2
  multivariate_similarity: 1
  detection: 1
  # It drops out where a table has no rules.
  rule_violations: 1
# These join the fidelity pillar on a dataset of related tables.
related:
  cardinality_fidelity: 1
  intertable_dependence: 1
utility:
  prediction: 1
privacy:
  copy_risk: 1
  near_copy_risk: 1
  dcr_share: 1
  membership_inference: 1
  membership_attack: 1
combine:
  fidelity: arithmetic
  utility: arithmetic
  privacy: minimum
  pillars: geometric
gates: {}
normalise: none
