# Every fidelity metric: how much the synthetic rows look like real ones.
column_fidelity: {}  # every column's distribution, with other real rows at 1
dependence: {}  # how columns go together, from 0 for shuffled columns to 1 for other real rows
ks_complement: {}  # each numeric column's distribution, by the largest gap between CDFs
tv_complement: {}  # each categorical column's distribution, by total variation
column_shapes: {}  # every column's distribution, by whichever of KS and total variation fits
category_coverage: {}  # the share of real categories that occur
range_coverage: {}  # the share of each real range that is reached
boundary_adherence: {}  # the share of numbers inside the real range
category_adherence: {}  # the share of categories that are real ones
mean_similarity: {}  # each numeric column's mean
median_similarity: {}  # each numeric column's median
std_similarity: {}  # each numeric column's standard deviation
iqr_similarity: {}  # each numeric column's interquartile range
frequency_coverage: {}  # the mean gap in the real categories' shares
missing_value_similarity: {}  # each column's share of missing values
wasserstein: {}  # how far each numeric column's values must move to match
jensen_shannon: {}  # the Jensen-Shannon distance between each column's histograms
hellinger: {}  # the Hellinger distance between each column's histograms
kl_divergence: {}  # the Kullback-Leibler divergence of each column's histogram
chi_squared: {}  # the p-value that a categorical column has its real distribution
rule_violations: {}  # the share of rows that break a rule of the real ones
pearson_similarity: {}  # linear correlations between numeric columns
spearman_similarity: {}  # rank correlations between numeric columns
contingency_similarity: {}  # joint tables of categorical pairs
pair_trends: {}  # every pair of columns, by correlation or joint table
sdmetrics_pair_trends: {}  # pair trends as SDMetrics' quality report bins them
association_similarity: {}  # the strength of association in every pair of columns
key_association_similarity: {}  # the strength of association in the dataset's key pairs
pearson_difference: {}  # the norm of the difference between the correlation matrices
chi_squared_agreement: {}  # whether the same categorical pairs test as dependent
three_way_marginals: {}  # joint tables of column triples
detection: {}  # whether boosted trees tell synthetic rows from held-out ones
logistic_detection: {}  # whether a logistic model tells synthetic rows from training ones
multivariate_similarity: {}  # how well synthetic and held-out rows mix as nearest neighbours
alpha_precision: {}  # whether synthetic rows are typical of the real ones
beta_recall: {}  # whether synthetic rows cover the real ones
field_distribution_stability: {}  # the Synthetic Quality Score's part for single columns
field_correlation_stability: {}  # the Synthetic Quality Score's part for pairs
deep_structure_stability: {}  # the Synthetic Quality Score's part for principal components
sqs: {}  # the Synthetic Quality Score, from 0 to 100, with its grade
cardinality_shape_similarity: {}  # related tables: the number of children per parent
referential_integrity: {}  # related tables: the share of foreign keys that resolve
key_uniqueness: {}  # related tables: the share of primary keys that are unique and present
intertable_trends: {}  # related tables: pair trends between a parent's and a child's columns
cardinality_fidelity: {}  # related tables: children per parent, with other real rows at 1
intertable_dependence: {}  # related tables: how children follow their parents, from 0 for at random
