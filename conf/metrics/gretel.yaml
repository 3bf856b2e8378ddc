# What Gretel's quality report shows: the Synthetic Quality Score and the protection level.
sqs: {}
field_distribution_stability: {}
field_correlation_stability: {}
deep_structure_stability: {}
duplicated_lines: {}
protection_level: {}
exposure: {}
