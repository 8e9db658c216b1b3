# Adjusted prices alone. boundsort derives the returns, and characteristics such as momentum,
# volatility, beta and illiquidity. table.yaml shows the keys that every layout shares.
#
# A file of the stocks that trade today holds only survivors, which flatters every result.

panel:
  layout: prices
  # Daily or monthly, adjusted for splits and dividends. Long (date, ticker, price and perhaps
  # volume), wide (date, then a column for each stock), or as yfinance's `download` returns it.
  path: prices.csv
  # columns: {id: Ticker, date: Date, price: Adj Close, volume: Volume}   # usual names are found
  # volume: volumes.csv            # for a wide file: shares traded, in the same shape

volatility_index: {download: VIX}
window: {train_years: 8, validation_years: 2}   # price histories are often short
models: [enet, pcr, pls]
