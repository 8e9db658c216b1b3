# The demo: a small SIMULATED market, so that it runs with no data and no network.
# Its results say nothing about real stocks. Start your own study from examples/.
results: results/demo

panel:
  layout: simulated
  stocks: 300
  characteristics: 12
  first_year: 1984
  last_year: 2016

window: {first_test_year: 2009, last_test_year: 2016}

# Cut down for a laptop. A study that leaves these out gets the full grids.
grids:
  rf: {max_depth: [2, 4, 6], max_features: 4, n_estimators: 100}
  xgb: {max_depth: [1, 2], learning_rate: 0.1, n_estimators: 300, patience: 25}
  nn: {l1: [0.00001, 0.0001], learning_rate: 0.01, seeds: 2, epochs: 30, patience: 3, batch_size: 2000}
