# Jensen, Kelly and Pedersen's stock characteristics, from WRDS. The table has its own returns.
# Set PGUSER to your WRDS user name, and keep your password in ~/.pgpass (docs/wrds.md).
# For a file of your own, put `path: usa.csv` in place of `download`.
# table.yaml shows the keys that every layout shares.

panel:
  layout: jkp
  download: wrds
  countries: [USA]
  features: published              # the authors' 153. A list, such as [be_me, ret_12_1], is quicker
  # screens: [obs_main, exch_main, common, primary_sec]   # flags that must be 1

# factors: {download: japan}       # outside the US: a region, or none
volatility_index: {download: VIX}
window: {first_test_year: 1992}
models: [enet, pcr, pls]
