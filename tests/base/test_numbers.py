from mcgui.base.numbers import plus_minus, short


def test_numbers_are_rounded_to_their_uncertainty():
    assert plus_minus(0.97013, 0.01149) == "0.970 ± 0.011"
    assert plus_minus(1000000000.49921, 0.0018) == "1000000000.4992 ± 0.0018"
    assert plus_minus(2.6912e-89, 2.4e-90) == "(2.69 ± 0.24) × 10⁻⁸⁹"
    assert plus_minus(-0.00001, 0.02) == "0.000 ± 0.020"
    assert [short(-1234.56), short(0.99999), short(1e300)] == ["−1235", "1", "1 × 10³⁰⁰"]


def test_a_power_of_ten_that_floats_round_down_keeps_its_exponent():
    assert short(1e-7, 2) == "1 × 10⁻⁷"
