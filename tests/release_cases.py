"""The right result for each table in cases/release, given the real rows and their release."""

import pandas as pd


def read(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def midwives(real, new):
    assert set(new["midwife"]) == {f"midwife {letter}" for letter in "ABCDEF"}
    assert new["midwife"].value_counts(normalize=True).between(0.09, 0.26).all()
    assert set(new["diagnosis"]) == {"asthma", "diabetes", "flu"}
    assert not new["patient_id"].isin(real["patient_id"]).any()


def rare_conditions(real, new):
    assert set(new["condition"]) == {"none", "diabetes", "back pain", "asthma"}
    assert set(new["dept"]) == set(real["dept"])
    assert new["salary"].max() <= real["salary"].nlargest(5).min() < 200_000


def staff(real, new):
    assert new["owns"].isna().all()
    managers = new[["ManagerName", "ManagerID"]].drop_duplicates()
    assert managers["ManagerName"].is_unique and managers["ManagerID"].is_unique
    assert 14 <= len(managers) <= 15
    assert not new["ManagerName"].isin(real["ManagerName"]).any()
    assert not new["ManagerID"].isin(real["ManagerID"]).any()
    jobs = new["job"].value_counts()
    assert set(jobs.index) == {"Packer", "Driver", "Shift Lead", "Planner", "(other)"}
    assert jobs["Planner"] <= 28 and 55 <= jobs["(other)"] <= 115


def offence_as_person(real, new):
    offences = set(new["r_offence_desc"].dropna())
    assert {"Late Permit", "Late Ticket"} <= offences <= {*real["r_offence_desc"], "(other)"}
    assert (new["r_case"].notna() == (new["again"] == 1)).all()
    cases = new["r_case"].dropna()
    assert cases.is_unique and cases.str.fullmatch(r"C\d{6}").all()
    assert not cases.isin(real["r_case"]).any()


CHECKS = {check.__name__: check for check in (midwives, rare_conditions, staff, offence_as_person)}
