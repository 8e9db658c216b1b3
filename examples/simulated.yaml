# A SIMULATED market, to try settings with no data and no network. It says nothing about real
# stocks. It brings its own factors, benchmark and volatility index.

panel:
  layout: simulated
  stocks: 200                      # in a month; the paper has about 5,500
  characteristics: 12              # the paper has 94
  first_year: 1988
  last_year: 2016
  # macro: true                    # products with eight simulated series
  # seed: 0                        # another value draws another market

window: {last_test_year: 2016}
models: [enet, pls, xgb, nn1]
grids:                             # cut down for a laptop
  xgb: {learning_rate: 0.1, n_estimators: 300, patience: 25}
  nn: {l1: 0.0001, learning_rate: 0.01, seeds: 2, epochs: 30, patience: 3, batch_size: 2000}
