"""A slow, plain version of the portfolio rules, one month and one stock at a time."""

import math

import numpy as np
import pandas as pd


def cap_percentile(stocks, percentile):
    known = [s for s in stocks if s["cap"] > 0]
    counted = [s["cap"] for s in known if s["nyse"]] or [s["cap"] for s in known]
    return np.percentile(counted, percentile) if counted else math.nan


def parts(stocks, score, settings, bins):
    """Each stock's part of a slot among the top `bins` bins."""
    ranked = [s for s in stocks if settings.breakpoints == "all" or s["nyse"]]
    if len(ranked) < settings.bins:
        return {}
    slots = math.ceil(bins * len(ranked) / settings.bins)
    scores = sorted(map(score, ranked), reverse=True)
    cut = scores[slots - 1]
    share = scores[:slots].count(cut) / scores.count(cut)
    return {s["stock"]: share if score(s) == cut else 1 for s in stocks if score(s) >= cut}


def leg(stocks, score, settings, largest_cap, before):
    """The weights by stock, the stocks picked that have no market cap, and the parts."""
    bought, allowed = (parts(stocks, score, settings, bins) for bins in (1, settings.hold_bins))
    weights, excluded, held = {}, set(), {}
    for s in stocks:
        stock = s["stock"]
        part = max(bought.get(stock, 0), min(before.get(stock, 0), allowed.get(stock, 0)))
        if not part:
            continue
        held[stock] = part
        if settings.weighting != "equal" and not s["cap"] > 0:
            excluded.add(stock)
            continue
        size = {"equal": 1, "value": s["cap"], "capped_value": min(s["cap"], largest_cap)}
        weights[stock] = size[settings.weighting] * part
    return rescaled(weights), excluded, held


def rule_scores(rule, month):
    """A frame of one month's long and short scores."""
    forecast = month.forecast
    margins = {
        "point": 0,
        "paper": month.width,
        "cautious": -month.width,
        "stable": -month.fold_dispersion,
        "agreed": -month.model_dispersion,
    }
    if rule in margins:
        return month.assign(buy=forecast + margins[rule], sell=forecast - margins[rule])
    divisor = month[{"precise": "fold_dispersion", "risk_scaled": "interval_half_width"}[rule]]
    floor = divisor.quantile(0.05)
    score = (forecast - forecast.mean()) / divisor.clip(lower=floor) if floor else forecast
    return month.assign(buy=score, sell=score)


def rescaled(weights):
    total = sum(weights.values())
    return {stock: weight / total for stock, weight in weights.items()} if total else {}


def plain_sort(backtest, settings, width, rule="paper"):
    """Positions, series and last orders, as `run_sort` gives them for a fitted model."""
    panel, rows, market = backtest.panel, backtest.rows, backtest.market
    table = pd.DataFrame(
        {
            "stock": panel.stock[rows],
            "month": panel.month[rows],
            "realized": panel.realized[rows],
            "cap": panel.market_cap[rows],
            "price": panel.price[rows],
            "nyse": panel.nyse[rows],
            "spread": panel.spread[rows],
            "forecast": backtest.forecast,
            "width": width,
            **backtest.measures,
        }
    )
    long_parts, short_parts, rate = {}, {}, {}
    positions, series, old_long, old_short = [], [], {}, {}
    for month, group in table.groupby("month"):
        everyone = stocks = rule_scores(rule, group).to_dict("records")
        spreads = group.spread.fillna(group.spread.median()) / 2
        if settings.costs == "flat":
            spreads = [settings.cost_bps / 1e4] * len(group)
        rate |= dict(zip(group.stock, spreads, strict=True))
        if settings.min_price:
            stocks = [s for s in stocks if s["price"] >= settings.min_price]
        if settings.min_cap_percentile:
            floor = cap_percentile(everyone, settings.min_cap_percentile)
            stocks = [s for s in stocks if s["cap"] > floor]
        largest = cap_percentile(everyone, 80)
        long, no_cap, long_parts = leg(stocks, lambda s: s["buy"], settings, largest, long_parts)
        short, no_cap_short, short_parts = leg(
            stocks, lambda s: -s["sell"], settings, largest, short_parts
        )
        held = sorted({*long, *short})
        positions += [(s, month, long.get(s, 0.0), short.get(s, 0.0)) for s in held]

        known = {s["stock"]: s["realized"] for s in stocks if not math.isnan(s["realized"])}
        long_return = sum(w * known.get(s, 0) for s, w in long.items())
        short_return = sum(w * known.get(s, 0) for s, w in short.items())
        touched = {*held, *old_long, *old_short}
        orders = {
            s: (old_long.get(s, 0) - old_short.get(s, 0), long.get(s, 0) - short.get(s, 0))
            for s in touched
        }
        changes = {s: abs(new - old) for s, (old, new) in orders.items()}
        long_changes = {s: abs(long.get(s, 0) - old_long.get(s, 0)) for s in touched}
        traded, traded_long = sum(changes.values()), sum(long_changes.values())
        cost, cost_long = (sum(rate[s] * c[s] for s in c) for c in (changes, long_changes))
        rf = market.rf[month]
        long_only = long_return + rf - market.benchmark.get(month, math.nan)
        series.append(
            {
                "month": month,
                "long": long_return,
                "short": short_return,
                "long_short": long_return - short_return,
                "long_short_net": long_return - short_return - cost,
                "long_only": long_only,
                "long_only_net": long_only - cost_long,
                "traded": traded,
                "traded_long": traded_long,
                "overlap": sum(min(w, short.get(s, 0)) for s, w in long.items()),
                "missing_returns": sum(s not in known for s in held),
                "held": len(held),
                "excluded": len(no_cap | no_cap_short),
                "stocks": len(stocks),
                "long_held": len(long),
                "short_held": len(short),
            }
        )
        old_long, old_short = (
            rescaled({s: w * max(1 + known.get(s, 0) + rf, 0) for s, w in weights.items()})
            for weights in (long, short)
        )
    series = pd.DataFrame(series)
    columns = ["stock", "month", "long_weight", "short_weight"]
    evaluated = series[series.month <= table.month[table.realized.notna()].max()]
    return pd.DataFrame(positions, columns=columns), evaluated, orders
