from mcgui import Integration, run


def test_the_whole_path_band_holds_for_a_rare_event():
    *_, path = run(Integration(formula="P(Z > 3), Z ~ N(0, 1)", draws=30_000, repeats=200)).estimates
    assert (path.name, path.n) == ("whole-path coverage", 200)
    assert path.value > 0.93
