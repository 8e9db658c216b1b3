"""A slow, plain version of the portfolio rules, one month and one stock at a time."""

import math

import numpy as np
import pandas as pd


def cap_percentile(stocks, percentile):
    known = [s for s in stocks if s["cap"] > 0]
    counted = [s["cap"] for s in known if s["nyse"]] or [s["cap"] for s in known]
    return np.percentile(counted, percentile) if counted else math.nan


def leg(stocks, score, settings, largest_cap):
    """The weights by stock, and the stocks picked that have no market cap."""
    ranked = [s for s in stocks if settings.breakpoints == "all" or s["nyse"]]
    if len(ranked) < settings.bins:
        return {}, set()
    slots = math.ceil(len(ranked) / settings.bins)
    scores = sorted(map(score, ranked), reverse=True)
    cut = scores[slots - 1]
    share = scores[:slots].count(cut) / scores.count(cut)

    weights, excluded = {}, set()
    for s in stocks:
        if score(s) < cut:
            continue
        if settings.weighting != "equal" and not s["cap"] > 0:
            excluded.add(s["stock"])
            continue
        size = {"equal": 1, "value": s["cap"], "capped_value": min(s["cap"], largest_cap)}
        weights[s["stock"]] = size[settings.weighting] * (share if score(s) == cut else 1)
    return rescaled(weights), excluded


def rescaled(weights):
    total = sum(weights.values())
    return {stock: weight / total for stock, weight in weights.items()} if total else {}


def plain_sort(backtest, settings, width, cautious=False):
    """Positions and series, as `run_sort` gives them for a fitted model."""
    panel, rows, market = backtest.panel, backtest.rows, backtest.market
    table = pd.DataFrame(
        {
            "stock": panel.stock[rows],
            "month": panel.month[rows],
            "realized": panel.realized[rows],
            "cap": panel.market_cap[rows],
            "price": panel.price[rows],
            "nyse": panel.nyse[rows],
            "upper": backtest.forecast + width,
            "lower": backtest.forecast - width,
        }
    )
    buy, sell = ("lower", "upper") if cautious else ("upper", "lower")
    positions, series, old_long, old_short = [], [], {}, {}
    for month, group in table.groupby("month"):
        everyone = stocks = group.to_dict("records")
        if settings.min_price:
            stocks = [s for s in stocks if s["price"] >= settings.min_price]
        if settings.min_cap_percentile:
            floor = cap_percentile(everyone, settings.min_cap_percentile)
            stocks = [s for s in stocks if s["cap"] > floor]
        largest = cap_percentile(everyone, 80)
        long, no_cap = leg(stocks, lambda s: s[buy], settings, largest)
        short, no_cap_short = leg(stocks, lambda s: -s[sell], settings, largest)
        held = sorted({*long, *short})
        positions += [(s, month, long.get(s, 0.0), short.get(s, 0.0)) for s in held]

        known = {s["stock"]: s["realized"] for s in stocks if not math.isnan(s["realized"])}
        long_return = sum(w * known.get(s, 0) for s, w in long.items())
        short_return = sum(w * known.get(s, 0) for s, w in short.items())
        touched = {*held, *old_long, *old_short}
        traded = sum(
            abs(long.get(s, 0) - short.get(s, 0) - old_long.get(s, 0) + old_short.get(s, 0))
            for s in touched
        )
        traded_long = sum(abs(long.get(s, 0) - old_long.get(s, 0)) for s in touched)
        rf, cost = market.rf[month], settings.cost_bps / 1e4
        long_only = long_return + rf - market.benchmark.get(month, math.nan)
        series.append(
            {
                "month": month,
                "long": long_return,
                "short": short_return,
                "long_short": long_return - short_return,
                "long_short_net": long_return - short_return - cost * traded,
                "long_only": long_only,
                "long_only_net": long_only - cost * traded_long,
                "traded": traded,
                "traded_long": traded_long,
                "overlap": sum(min(w, short.get(s, 0)) for s, w in long.items()),
                "missing_returns": sum(s not in known for s in held),
                "held": len(held),
                "excluded": len(no_cap | no_cap_short),
            }
        )
        old_long, old_short = (
            rescaled({s: w * max(1 + known.get(s, 0) + rf, 0) for s, w in weights.items()})
            for weights in (long, short)
        )
    series = pd.DataFrame(series)
    columns = ["stock", "month", "long_weight", "short_weight"]
    return pd.DataFrame(positions, columns=columns), series[
        series.month <= table.month[table.realized.notna()].max()
    ]
