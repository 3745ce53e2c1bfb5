import pytest

from grader.evidence.lineage.by_words import LABEL_REPEATS, Messages


@pytest.mark.parametrize(("repeats", "found"), [(LABEL_REPEATS - 1, True), (LABEL_REPEATS, False)])
def test_a_column_of_labels_is_not_looked_for_among_the_messages(repeats, found):
    messages = Messages(["good", "bad", "never again"] * LABEL_REPEATS)
    assert (messages.find(["good", "bad"] * repeats) is not None) == found
