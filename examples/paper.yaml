# Our reconstruction of the study in Liu, Luo, Wang and Zhang, "Uncertainty-Adjusted Sorting for
# Asset Pricing with Machine Learning": US common stocks, tested from 1992 to 2016. It needs CRSP.
# We hold no licensed data, so it has never been run on the real files. The grids are boundsort's
# defaults, which follow Gu, Kelly and Xiu. Trees and networks at this size want a GPU.

panel:
  layout: gkx
  path: datashare.csv              # from Dacheng Xiu's site, as published
  crsp: crsp_monthly.csv           # or {download: wrds}; gkx.yaml lists the columns of a file

# 94 characteristics, their products with 8 macro series, and two-digit SIC dummies: about 920.
macro: {download: welch_goyal}     # or {path: PredictorData.xlsx}
industry_dummies: true

benchmark: {download: welch_goyal, column: CRSP_SPvw}   # the S&P 500's total return
volatility_index: {download: VXO}

factor_models:
  ff6: {adds_to: ff5, download: momentum}

window: {first_test_year: 1992, last_test_year: 2016, train_years: 20, validation_years: 5, folds: 5}
models: [enet, pcr, pls, rf, xgb, nn1, nn2, nn3, nn4, nn5]
levels: [0.01, 0.05, 0.10]
headline_level: 0.05
portfolio: {bins: 10, cost_bps: 20}
