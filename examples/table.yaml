# A boundsort study. Edit the `panel` block, then:
#
#   boundsort run check --cores 4 --configfile THIS_FILE    # what was read; fits nothing
#   boundsort run --cores 4 --configfile THIS_FILE          # the whole study
#
# Relative paths start at the folder that you run from. Commented keys are optional, and show
# their default unless they name a file, a column or a year.

# results: results/my_study        # by default, results/ and this file's name

panel:
  layout: table                    # one row per stock and month; or gkx, jkp, osap, prices, french
  path: stocks.parquet             # CSV (plain or compressed), Parquet, Feather or Stata
  columns:
    id: id
    date: date                     # any day of the month
    ret: ret
    # market_cap: me               # for value weights and size screens
    # price: prc                   # unadjusted, for price screens
    # exchange: exchcd             # for NYSE breakpoints
    # industry: sic2               # for industry_dummies
  # Every feature must have been known at the end of its row's month.
  features: all                    # every other numeric column, or a list: [bm, mom12m]
  # exclude: []
  # No data can tell these two. A wrong value gives wrong results, so check them.
  return_timing: own_month         # a row's return was earned in its own_month, or the next_month
  return_kind: total               # total, or already in excess of the risk-free rate
  # return_unit: decimal           # or percent

# French's US factors are downloaded once. For other stocks give a region's, as in
# `{download: europe}`. Or name your own copies, or `none` for a risk-free rate of 0 and no alphas.
# factors:
#   ff3: F-F_Research_Data_Factors.csv
#   ff5: F-F_Research_Data_5_Factors_2x3.csv

# Each of these three takes `path:` in place of `download:`.
# benchmark: {download: welch_goyal, column: CRSP_SPvw}   # by default the Fama-French market
# volatility_index: {download: VIX}                       # or VXO; for the rank-change regressions
# macro: {download: welch_goyal}                          # eight series, times every feature
# industry_dummies: false
# factor_models:                                          # more alphas, on any table of factors
#   ff6: {adds_to: ff5, download: momentum}

# Each test year needs train_years + validation_years of data before it.
# window:
#   first_test_year: 1992          # by default, every year that the data allows
#   last_test_year: 2016
#   train_years: 20
#   validation_years: 5
#   folds: 5
#   expanding: false
# target: excess                   # or demeaned: each return less its month's mean

# These three fit quickly. The others are rf, xgb and nn1 to nn5; without this line all ten run.
# Adding a model later refits nothing else.
models: [enet, pcr, pls]
# grids:                           # a list is searched, a single value is fixed
#   xgb: {max_depth: [1, 2], learning_rate: [0.01, 0.1], n_estimators: 1000}
#   nn: {l1: [0.00001, 0.0001, 0.001], learning_rate: [0.001, 0.01], seeds: 10}
# device: auto                     # or cpu, cuda
# seed: 0
# combinations: {mix: [enet, pls]} # means of models, which fit nothing

# levels: [0.01, 0.05, 0.10]       # low quantiles of a stock's absolute errors: narrow bands
# headline_level: 0.05
# portfolio:
#   bins: 10
#   cost_bps: 20
#   weighting: equal               # or value, capped_value
#   breakpoints: all               # or nyse, non_micro

# Every combination of these is run too. By default only bins and min_pool vary, which need no fit.
# sensitivity:
#   seed: [0, 1, 2]
#   target: [excess, demeaned]
#   window.folds: [3, 5]

# rank_changes: {size: me, beme: bm, op: operprof, inv: asset_growth}   # your columns, any of them

# Forecasts made elsewhere get bounds, portfolios and tests, with nothing fitted.
# outside_forecasts:
#   mine:
#     path: forecasts.csv
#     columns: {id: id, date: date, forecast: forecast}
#     dated_by: holding_month      # or month_before
