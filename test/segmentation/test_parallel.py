import itertools
import threading

import pytest

from afrda_segmentation.parallel import in_order


def test_results_keep_their_order_when_a_later_one_is_done_first():
    second_done = threading.Event()

    def work(item):
        assert item or second_done.wait(30)
        second_done.set()
        return -item

    assert list(in_order(work, range(20), 2)) == [-item for item in range(20)]


def test_an_endless_source_is_read_only_a_little_ahead_and_an_error_comes_in_its_turn():
    source = itertools.count(-3)
    results = in_order(lambda item: 6 // item, source, 2)
    assert list(itertools.islice(results, 3)) == [-2, -3, -6]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert next(source) <= 5
