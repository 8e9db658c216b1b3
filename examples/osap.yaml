# Chen and Zimmermann's Open Source Asset Pricing predictors, with returns from CRSP.
# table.yaml shows the keys that every layout shares.

panel:
  layout: osap
  path: signed_predictors_dl_wide.csv   # a row predicts the month after its yyyymm
  # CRSP's monthly stock file, legacy or CIZ, unscreened. gkx.yaml lists the columns; add SICCD
  # for industry_dummies.
  crsp:
    path: crsp_monthly.csv
    # waive: [delisting_returns, share_codes, exchange_codes]   # what you choose to do without
  # features: [BM, Mom12m, OperProf, AssetGrowth]               # by default every predictor

volatility_index: {download: VIX}
window: {first_test_year: 1992}
models: [enet, pcr, pls]
