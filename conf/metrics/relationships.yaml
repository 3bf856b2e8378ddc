# Whether columns go together as the real ones do.
dependence: {}
association_similarity: {}
key_association_similarity: {}
multivariate_similarity: {}
contingency_similarity: {}
