from mcgui.reference.exact import Exact


def test_an_exact_value_shows_only_sure_digits():
    assert Exact(0.965200936, 1e-12).text() == "0.9652009"
    assert Exact(0.965200936, 2e-5).text() == "0.9652"
    assert Exact(1e-17, 1e-15).text() == "0"
