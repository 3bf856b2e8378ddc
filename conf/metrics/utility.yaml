# Every utility metric: whether analyses of the synthetic rows give the real answers.
prediction: {}  # a model of the target, trained on synthetic rows and tested on real ones
cross_learning: {}  # the same with each predictable column in turn as the target
feature_importance: {}  # whether the same columns matter to that model
f_score: {}  # how well each numeric column separates the target's two classes
query_error: {}  # the answers to counting queries on one to three columns
augmentation: {}  # the gain from adding the synthetic rows to a few real ones
subgroup_utility: {}  # the skill that is kept in the worst-served group, and the change in fairness
inference_agreement: {}  # the overlap of a regression's confidence intervals
