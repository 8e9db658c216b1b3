# Gu, Kelly and Xiu's 94 characteristics, with returns from CRSP. A quick first look:
# paper.yaml is the full study. table.yaml shows the keys that every layout shares.

panel:
  layout: gkx
  path: datashare.csv              # as published: its rows are already lagged, so do not shift them
  # CRSP's monthly stock file, unscreened, starting a month before the first row that you need.
  # With a WRDS login, put `download: wrds` in place of its `path`. Or export these columns:
  #   Legacy: PERMNO date RET DLRET DLSTCD DLPDT ALTPRCDT SHRCD EXCHCD PRC SHROUT
  #   CIZ:    PERMNO MthCalDt MthRet MthDelFlg MthPrc MthCap PrimaryExch ConditionalType
  #           TradingStatusFlg ShareType SecurityType SecuritySubType USIncFlg IssuerType
  #           DelRet DelActionType DelStatusType DelReasonType DelPaymentType
  crsp:
    path: crsp_monthly.csv
    # waive: [delisting_returns, share_codes, exchange_codes]   # what you choose to do without
  # features: [mvel1, bm, mom12m]  # by default all 94

volatility_index: {download: VIX}
window: {first_test_year: 1992}
models: [enet, pcr, pls]
