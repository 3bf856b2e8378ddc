# Diabetes in 130 US hospitals: 101,766 stays, 50 columns; predict readmission
path: diabetes130/diabetic_data.csv
download:
  url: https://archive.ics.uci.edu/static/public/296/diabetes+130-us+hospitals+for+years+1999-2008.zip
  sha256:
    diabetic_data.csv: 0689e7ec031237dc63031b938805c48377748761a3b26acab621567afa24df97
shape: [101766, 50]
columns:
  encounter_id: id
  patient_nbr: id
  race: categorical
  gender: categorical
  age: categorical
  weight: categorical
  admission_type_id: categorical
  discharge_disposition_id: categorical
  admission_source_id: categorical
  time_in_hospital: numerical
  payer_code: categorical
  medical_specialty: categorical
  num_lab_procedures: numerical
  num_procedures: numerical
  num_medications: numerical
  number_outpatient: numerical
  number_emergency: numerical
  number_inpatient: numerical
  diag_1: categorical
  diag_2: categorical
  diag_3: categorical
  number_diagnoses: numerical
  max_glu_serum: categorical
  A1Cresult: categorical
  metformin: categorical
  repaglinide: categorical
  nateglinide: categorical
  chlorpropamide: categorical
  glimepiride: categorical
  acetohexamide: categorical
  glipizide: categorical
  glyburide: categorical
  tolbutamide: categorical
  pioglitazone: categorical
  rosiglitazone: categorical
  acarbose: categorical
  miglitol: categorical
  troglitazone: categorical
  tolazamide: categorical
  examide: categorical
  citoglipton: categorical
  insulin: categorical
  glyburide-metformin: categorical
  glipizide-metformin: categorical
  glimepiride-pioglitazone: categorical
  metformin-rosiglitazone: categorical
  metformin-pioglitazone: categorical
  change: categorical
  diabetesMed: categorical
  readmitted: categorical
# Three stays in ten are a returning patient's.
group_by: patient_nbr
target: readmitted
keys: [race, gender, age, admission_type_id, time_in_hospital]
sensitive: [readmitted, A1Cresult]
key_pairs:
  - [time_in_hospital, num_medications]
  - [insulin, diabetesMed]
  - [number_inpatient, readmitted]
credit: Strack et al. 2014, doi:10.24432/C5230J
licence: CC BY 4.0
source: https://archive.ics.uci.edu/dataset/296/diabetes+130-us+hospitals+for+years+1999-2008
