# The tables of the TabSyn and TabDiff papers: each metric by dataset, with an average
defaults: [titles]
caption: Fidelity, utility and privacy of the synthetic rows.
label: tab:main
metrics:
  column_shapes: {name: Shape error (%), form: 100 * (1 - x), precision: 2}
  sdmetrics_pair_trends: {name: Trend error (%), form: 100 * (1 - x), precision: 2}
  prediction: {name: Prediction}
  logistic_detection: {name: C2ST, show: score, precision: 3}
  alpha_precision: {name: α-precision (%), form: 100 * x, precision: 2}
  beta_recall: {name: β-recall (%), form: 100 * x, precision: 2}
  dcr_share: {name: DCR share (%), form: 100 * x, precision: 1}
