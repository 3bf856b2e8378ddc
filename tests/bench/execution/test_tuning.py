import synthboard
from support import QUICK, fits
from synthboard.store.folder import Store

SHIFTED = "_target_: plugins.Bootstrap\nshift: 20.0\n_search_: {shift: {low: -5.0, high: 5.0}}\n"


def test_tuning_starts_from_the_defaults_improves_on_them_and_resumes(project):
    (project / "conf/generator/shifted.yaml").write_text(SHIFTED)
    grid = [*QUICK, "generator=shifted,copy", "jobs=1"]
    study = synthboard.run([*grid, "tune.trials=0,4"], "study")
    composites = study.leaderboard().set_index("generator")["composite"]
    assert set(composites.index) == {"shifted", "shifted(tune.trials=4)", "copy"}
    assert composites["shifted(tune.trials=4)"] > composites["shifted"] + 0.1

    # Trials see four fifths of the 96 training rows, and the refit all of them.
    log = [line.split()[1:] for line in (project / "fits.log").read_text().splitlines()]
    assert [rows for _, rows in log] == ["77"] * 4 + ["96"] * 2
    assert log[0][0] == "20.0"
    tuned = next(cell for cell in Store.open("study").cells() if "tune" in cell.generator)
    assert tuned.generation.details.tuned == {"shift": float(log[4][0])}

    longer = synthboard.run([*grid, "tune.trials=7"], "study").scores()
    assert fits(project) == 6 + 3 + 1
    in_one_go = synthboard.run([*grid, "tune.trials=7"], "other").scores()
    assert longer.merge(in_one_go).equals(in_one_go)


def test_a_nested_setting_is_tuned_and_its_siblings_are_kept(project):
    (project / "nested.py").write_text(
        "from plugins import Bootstrap\n\n\n"
        "class Nested(Bootstrap):\n"
        "    def __init__(self, move):\n"
        "        super().__init__(shift=move['by'] * move['times'])\n"
    )
    (project / "conf/generator/nested.yaml").write_text(
        "_target_: nested.Nested\nmove: {by: 20.0, times: 2}\n"
        "_search_: {move: {by: {choices: [0.5]}}}\n"
    )
    synthboard.run([*QUICK, "generator=nested", "tune.trials=2"], "study")
    assert Store.open("study").cells()[0].generation.details.tuned == {"move.by": 0.5}
    shifts = [line.split()[1] for line in (project / "fits.log").read_text().splitlines()]
    assert shifts == ["40.0", "1.0", "1.0"]
