import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from boundsort.forecasting import task as task_module
from boundsort.forecasting.engines.linear import mean_products
from boundsort.months import january
from tests.forecasting.builders import YEAR, make_panel, make_task


def test_columns_are_characteristics_macro_products_and_dummies():
    panel = make_panel(macro=2, industries=3)
    panel.industry[::7] = -1
    sample = make_task(panel, "pls").validation
    macro = (panel.macro - panel.macro[:48].mean(axis=0)) / panel.macro[:48].std(axis=0)
    x, macro = panel.features, macro[panel.month - panel.month[0]]
    dummies = panel.industry[:, None] == np.arange(3)
    expected = np.hstack([x, x * macro[:, :1], x * macro[:, 1:], dummies])
    wanted = (panel.month // 12 + 1970 == YEAR - 1) & ~np.isnan(panel.realized)
    assert_allclose(sample.block().dense(), expected[wanted], rtol=1e-6)
    assert_array_equal(sample.y, panel.realized[wanted])


def test_only_what_varies_in_the_training_rows_is_used():
    panel = make_panel(macro=2, industries=3)
    training = panel.month < january(YEAR - 1)
    panel.features[training, 1] = 0
    panel.features[training & ~np.isnan(panel.realized), 3] = 0.3
    panel.industry[training & (panel.industry == 1)] = 0
    panel.macro[:48, 0] = 0.1
    task = make_task(panel, "pls")
    design = task.train.design
    assert (design.characteristics.tolist(), design.industries.tolist()) == ([0, 2, 4], [0, 2])
    assert design.width == 3 * 2 + 2
    dummies = task.validation.block().dense()[:, -2:]
    assert_array_equal(dummies, panel.industry[task.validation.rows, None] == [0, 2])


def test_chunks_make_up_the_whole_matrix(monkeypatch):
    monkeypatch.setattr(task_module, "CHUNK_VALUES", 1000)
    sample = make_task(make_panel(macro=1, industries=2), "pls", fold=2).train
    places, blocks = zip(*sample.chunks(), strict=True)
    assert len(blocks) > 10
    assert_array_equal(np.vstack([block.dense() for block in blocks]), sample.block().dense())
    assert_array_equal(np.concatenate([sample.y[place] for place in places]), sample.y)


def test_kronecker_moments_equal_those_of_the_rows():
    panel = make_panel(macro=3, industries=4)
    panel.industry[::5] = -1
    panel.features[:400, 2] = 0
    panel.realized[:40] = np.nan  # a whole month
    sample = make_task(panel, "pls", fold=3).train
    z = np.column_stack([np.ones(len(sample.y)), sample.y, sample.block().dense()])
    assert_allclose(mean_products(sample), z.T @ z / len(z), atol=1e-7)
