# Jensen, Kelly and Pedersen's stock characteristics. The file has its own returns.
# table.yaml shows the keys that every layout shares.

panel:
  layout: jkp
  path: usa.csv                    # needs id, eom and ret_exc_lead1m, which is the target
  # By default every characteristic. The full file has over 400, so a list saves time and memory.
  features: [market_equity, be_me, ope_be, at_gr1, ret_1_0, ret_12_1, ret_60_12, chcsho_12m]
  # screens: [obs_main, exch_main, common, primary_sec]   # flags that must be 1

volatility_index: {download: VIX}
window: {first_test_year: 1992}
models: [enet, pcr, pls]
