# What each attack found, and the verdict on exposure, beside the utility that is kept
defaults: [titles]
caption: Attacks on the synthetic rows. An attack that fails is no guarantee.
label: tab:privacy
layout: averages
# Many entrants tie at an attack's ideal, and which comes next is chance.
second: false
spread: false
metrics:
  copy_risk: {name: Copies (%), form: 100 * x, precision: 1}
  near_copy_risk: {name: Near copies (%), form: 100 * x, precision: 1}
  dcr_share: {name: DCR share (%), form: 100 * x, precision: 1}
  membership_attack: {name: Membership AUC, precision: 3}
  privacy: Privacy
  utility: Utility
  exposure: Exposure
