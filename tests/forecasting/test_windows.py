import numpy as np
import pytest

from boundsort.forecasting.windows import split
from boundsort.months import january, name_months
from boundsort.study.settings import Window


@pytest.mark.parametrize(
    ("fold", "train", "validation", "target"),
    [
        (0, "1967-01 to 1986-12", "1987-01 to 1991-12", "1992-01 to 1992-12"),
        (1, "1977-01 to 1991-12", "1967-01 to 1971-12", "1972-01 to 1976-12"),
        (2, "1967-01 to 1971-12, 1982-01 to 1991-12", "1972-01 to 1976-12", "1977-01 to 1981-12"),
        (5, "1972-01 to 1986-12", "1987-01 to 1991-12", "1967-01 to 1971-12"),
    ],
)
def test_1992_with_the_default_window(fold, train, validation, target):
    parts = split(1992, fold, Window())
    assert [name_months(part.tolist()) for part in parts] == [train, validation, target]


def test_the_first_blocks_take_a_month_more():
    window = Window(train_years=2, validation_years=1, folds=5)
    assert [len(split(2000, fold, window).validation) for fold in range(1, 6)] == [8, 7, 7, 7, 7]


@pytest.mark.parametrize("folds", [3, 5, 7, 36])
def test_each_month_has_one_role_in_a_fold_and_is_calibrated_once(folds):
    window = Window(train_years=2, validation_years=1, folds=folds)
    past = list(range(january(1997), january(2000)))
    splits = [split(2000, fold, window) for fold in range(1, folds + 1)]
    assert all(sorted(np.concatenate(parts)) == past for parts in splits)
    assert sorted(np.concatenate([parts.target for parts in splits])) == past
