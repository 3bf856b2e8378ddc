# Abalone: 4,177 shells; predict the number of rings
path: abalone/abalone.csv
download:
  url: https://archive.ics.uci.edu/static/public/1/abalone.zip
  sha256:
    abalone.data: de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f
  published_as:
    abalone.csv: abalone.data
shape: [4177, 9]
names: [
  sex, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight, rings
]
columns:
  sex: categorical
  length: numerical
  diameter: numerical
  height: numerical
  whole_weight: numerical
  shucked_weight: numerical
  viscera_weight: numerical
  shell_weight: numerical
  rings: numerical
target: rings
keys: [sex, length, diameter]
sensitive: [rings]
key_pairs:
  - [length, diameter]
  - [whole_weight, shucked_weight]
  - [shell_weight, rings]
credit: Nash, Sellers, Talbot, Cawthorn & Ford 1994, doi:10.24432/C55C7W
licence: CC BY 4.0
source: https://archive.ics.uci.edu/dataset/1/abalone
