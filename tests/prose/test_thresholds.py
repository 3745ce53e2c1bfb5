"""From both sides, the thresholds that decide which words and numbers are the student's."""

import numpy as np
import pytest

from grader.checks.ideas import misses_ideas
from grader.evidence.errors.spelling import ALIKE_IN_LIBRARY, meant
from grader.evidence.text import Numbers, sentences_of, with_unnamed_scores, words_written
from grader.evidence.text.citations import without_citations
from grader.evidence.text.prose.filler import is_filler
from grader.evidence.text.prose.language import is_foreign
from tests.prose.writing import code, md, numbered


@pytest.mark.parametrize(
    ("words", "link", "kept"),
    [
        (15, "https://example.org", False),
        (16, "https://example.org", True),
        (3, "[a page](page.html)", False),
        (4, "[a page](page.html)", True),
    ],
)
def test_a_few_words_beside_a_link_only_cite_it(words, link, kept):
    assert bool(without_citations("word " * words + link)) == kept


@pytest.mark.parametrize(
    ("words", "given"), [("name the model", False), ("Now name the model", True)]
)
def test_four_words_in_a_row_are_the_starters(words, given):
    (sentence,) = sentences_of(numbered(md(words)), ["Now name the model that won."])
    assert sentence.given == given


@pytest.mark.parametrize(("later", "read"), [(59, True), (60, False)])
def test_the_last_sixty_printed_lines_are_read(later, read):
    cells = numbered(code("f()", "The forest won.\n" + "One more epoch.\n" * later))
    assert any("forest" in sentence.text for sentence in sentences_of(cells, [])) == read


@pytest.mark.parametrize(("words", "foreign"), [(6, False), (7, True)])
def test_seven_words_with_no_common_english_one_are_foreign(words, foreign):
    sentence = ["metsa", "malli", "antoi", "selvasti", "parhaan", "tuloksen", "tassa"][:words]
    assert is_foreign(" ".join(sentence) + ".") == foreign


@pytest.mark.parametrize(
    ("models", "filler"), [("@svm, @tree", False), ("@svm, @tree, @knn", True)]
)
def test_a_platitude_judges_only_if_it_singles_out_two_models_at_most(models, filler):
    assert is_filler(f"{models} are better depending on the context") == filler


@pytest.mark.parametrize(
    ("idea", "text", "missed"), [("bend", "a bendable line", False), ("fit", "its fitness", True)]
)
def test_a_word_of_four_letters_stands_for_all_its_forms(idea, text, missed):
    assert misses_ideas(text, [[idea]]) == missed


@pytest.mark.parametrize(("zeros", "shows"), [(6, True), (7, False)])
def test_a_rounded_number_may_be_padded_with_six_zeros(zeros, shows):
    padded = Numbers.read("0.87" + "0" * zeros).unpadded
    assert padded.showing(np.array([0.874])).any() == shows


@pytest.mark.parametrize(
    ("name", "known", "in_library", "is_slip"),
    [
        ("scora", "score", False, True),
        ("tost", "test", False, False),
        ("predikt", "predict", True, True),
        ("fillma", "fillna", True, False),
    ],
)
def test_a_slip_is_nearer_to_a_librarys_name_than_to_ones_own(name, known, in_library, is_slip):
    assert bool(meant(name, [known], *[ALIKE_IN_LIBRARY] * in_library)) == is_slip


@pytest.mark.parametrize(
    ("text", "foreign"), [("el mejor bosque", False), ("el mejor bosque aleatorio", True)]
)
def test_a_foreign_sentence_has_two_words_of_substance(text, foreign):
    assert is_foreign(text) == foreign


@pytest.mark.parametrize(("uses", "counted"), [(2, 8), (3, 8)])
def test_each_word_of_a_sentence_counts_twice_at_most(uses, counted):
    sentences = sentences_of(numbered(md("the forest did well " * uses)), [])
    assert words_written(sentences, 0) == {1: counted}


@pytest.mark.parametrize(("score", "found"), [(0.099, False), (0.101, True)])
def test_a_number_needs_three_digits_to_be_known_as_a_familys_score(score, found):
    saved, ran = (numbered(code("f()", f"got {value:.3f}")) for value in (0.5, score))
    assert bool(with_unnamed_scores({}, saved, ran, [("svm", score)])) == found
