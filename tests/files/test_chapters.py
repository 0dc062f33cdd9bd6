from mcgui.files.examples import chapters, examples


def test_each_example_is_in_one_chapter():
    assert sorted(name for names in chapters().values() for name in names) == sorted(examples())
