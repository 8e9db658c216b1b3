# 331 of Kenneth French's sorted portfolios as assets. It needs a network once, and no data of
# your own. The data are real and free of survivorship, but portfolios have far less idiosyncratic
# risk than stocks, so this is not the paper's test. The grids are cut down for a laptop.

panel:
  layout: french
  # path: french_files             # a folder of the files as published, instead of downloading
  # sets: [ME_BM, ME_OP, ME_INV, IND49]   # by default all twelve

benchmark: {download: welch_goyal, column: CRSP_SPvw}
volatility_index: {download: VXO}
factor_models:
  ff6: {adds_to: ff5, download: momentum}

window: {first_test_year: 1992, last_test_year: 2016}
models: [enet, pcr, pls, rf, xgb, nn1]
grids:
  rf: {max_depth: [2, 4], max_features: 3, n_estimators: 100}
  xgb: {max_depth: [1, 2], learning_rate: 0.1, n_estimators: 300, patience: 25}
  nn: {l1: 0.0001, learning_rate: 0.01, seeds: 3, epochs: 30, patience: 3, batch_size: 2000}
