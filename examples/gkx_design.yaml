# Gu, Kelly and Xiu's own design, with their benchmark: 18 years of training that grow by one each
# year, 12 of validation, and tests from 1987. It needs CRSP, as gkx.yaml explains, and has never
# been run on the real files.

panel:
  layout: gkx
  path: datashare.csv
  crsp: crsp_monthly.csv           # or {download: wrds}

# The first window opens in January 1957. If your copy of the file starts later, train on 17.
window: {expanding: true, train_years: 18, validation_years: 12, first_test_year: 1987, last_test_year: 2016}

custom_models:
  ols3: {estimator: sklearn.linear_model.LinearRegression, features: [mvel1, bm, mom12m]}
models: [ols3, enet, pcr, pls, rf, xgb, nn3]
combinations:
  mix: [enet, xgb, nn3]

factor_models:
  ff6: {adds_to: ff5, download: momentum}

# sensitivity:                     # each seed and target here makes every fit again
#   seed: [0, 1, 2]
#   target: [excess, demeaned]
