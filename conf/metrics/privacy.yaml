# Every privacy metric: what the synthetic rows give away about the training rows.
new_row_synthesis: {}  # the share of synthetic rows that match no training row
duplicated_lines: {}  # the number of distinct training rows that occur exactly
categorical_cap: {}  # how hard sensitive columns are to guess from the keys, with no control
dcr: {}  # the median distance to the closest training row
nndr: {}  # the closest training row's distance over the second closest's
copy_risk: {}  # exact copies of training rows, beyond those of held-out rows
near_copy_risk: {}  # near copies of training rows, beyond those of held-out rows
dcr_share: {}  # how often the closest real row is a training row
membership_inference: {}  # whether distance tells training rows from held-out ones
membership_attack: {}  # whether rare values, fragments or distances tell who was trained on
domias: {}  # DOMIAS: membership by the samples' density against a real reference
dpi: {}  # the Data Plagiarism Index: membership by counting synthetic neighbours
gen_lra: {}  # Gen-LRA: membership by a row's influence on the samples' likelihood
attribute_inference: {}  # whether the closest synthetic row gives away a sensitive column
cap_risk: {}  # guessing sensitive columns from the keys, beyond the held-out rate
leak: {}  # 1 if a test shows that training rows are exposed
protection_level: {}  # points for the protections that acted; Poor if exposure is serious
exposure: {}  # the verdict: none, slight, serious or untested
