# The default: enough of each pillar to rank generators, at less than the cost of one fit.
column_shapes: {}
pair_trends: {}
association_similarity: {}
multivariate_similarity: {}
detection: {}
boundary_adherence: {}
category_adherence: {}
prediction: {}
new_row_synthesis: {}
dcr: {}
copy_risk: {}
near_copy_risk: {}
dcr_share: {}
membership_inference: {}
leak: {}
exposure: {}
