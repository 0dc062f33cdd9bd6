from mcgui.files.examples import chapters, examples, examples_of, first_example
from mcgui.files.slides import neighbour


def test_each_example_is_in_one_chapter():
    assert sorted(name for names in chapters().values() for name in names) == sorted(examples())


def test_pickers_and_paging_follow_the_chapters():
    course = [name for names in chapters().values() for name in names]
    assert list(examples()) == course
    assert list(examples_of("accept-reject"))[:2] == ["two-candidates", "loose-envelope"]
    assert neighbour(examples()["box-muller"], 1) is examples()["bivariate-normal"]


def test_a_tab_opens_on_its_own_example_wherever_the_course_has_it():
    assert first_example("bayes") is examples()["normal-cauchy"]
    assert first_example("accept-reject") is examples()["posterior-draws"]
