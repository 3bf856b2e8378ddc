# Bank marketing: 45,211 calls in Portugal; predict a term deposit
path: bank/bank-full.csv
download:
  url: https://archive.ics.uci.edu/static/public/222/bank+marketing.zip
  sha256:
    bank-full.csv: d1513ec63b385506f7cfce9f2c5caa9fe99e7ba4e8c3fa264b3aaf0f849ed32d
shape: [45211, 17]
# -1 says that the client was never contacted before.
missing_codes: {pdays: []}
columns:
  age: numerical
  job: categorical
  marital: categorical
  education: categorical
  default: categorical
  balance: numerical
  housing: categorical
  loan: categorical
  contact: categorical
  day: numerical
  month: categorical
  duration: numerical
  campaign: numerical
  pdays: numerical
  previous: numerical
  poutcome: categorical
  y: categorical
target: y
keys: [age, job, marital, education]
sensitive: [balance, loan]
key_pairs:
  - [age, marital]
  - [job, education]
  - [duration, y]
credit: Moro, Laureano & Cortez 2011, doi:10.24432/C5K306
licence: CC BY 4.0
source: https://archive.ics.uci.edu/dataset/222/bank+marketing
