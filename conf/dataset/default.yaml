# Default of credit card clients: 30,000 accounts in Taiwan; predict a default
path: default/UCI_Credit_Card.csv
download:
  url: https://archive.ics.uci.edu/static/public/350/default+of+credit+card+clients.zip
  sha256:
    default of credit card clients.xls: 30c6be3abd8dcfd3e6096c828bad8c2f011238620f5369220bd60cfc82700933
  published_as:
    UCI_Credit_Card.csv: default of credit card clients.xls
shape: [30000, 25]
drop: [ID]
columns:
  LIMIT_BAL: numerical
  SEX: categorical
  EDUCATION: categorical
  MARRIAGE: categorical
  AGE: numerical
  PAY_0: categorical
  PAY_2: categorical
  PAY_3: categorical
  PAY_4: categorical
  PAY_5: categorical
  PAY_6: categorical
  BILL_AMT1: numerical
  BILL_AMT2: numerical
  BILL_AMT3: numerical
  BILL_AMT4: numerical
  BILL_AMT5: numerical
  BILL_AMT6: numerical
  PAY_AMT1: numerical
  PAY_AMT2: numerical
  PAY_AMT3: numerical
  PAY_AMT4: numerical
  PAY_AMT5: numerical
  PAY_AMT6: numerical
  default.payment.next.month: categorical
target: default.payment.next.month
keys: [AGE, SEX, EDUCATION, MARRIAGE]
sensitive: [default.payment.next.month, LIMIT_BAL]
key_pairs:
  - [BILL_AMT1, BILL_AMT2]
  - [AGE, MARRIAGE]
  - [PAY_0, default.payment.next.month]
credit: Yeh & Lien 2009, doi:10.24432/C55S3H
licence: CC BY 4.0
source: https://archive.ics.uci.edu/dataset/350/default+of+credit+card+clients
