"""A simulated market, for the demo, tests and benchmarks. It says nothing about real ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boundsort.data.checks.refusals import unknown_names
from boundsort.data.files.numbers import allocate
from boundsort.data.ids import locate
from boundsort.data.panel import Panel
from boundsort.data.problems import Problems
from boundsort.data.series.market import FACTORS, MarketInputs
from boundsort.data.source import Source
from boundsort.months import january
from boundsort.study.inputs import SimulatedPanel

NAMED = ["size", "beme", "op", "inv"]
MACRO = [f"macro{number}" for number in range(1, 9)]
DRIVERS = 6  # the characteristics that move expected returns; any others are noise
# Monthly, for the market and then SMB, HML, RMW and CMA.
PREMIA = np.array([0.006, 0.001, 0.002, 0.002, 0.002])
FACTOR_VOLATILITY = np.array([0.04, 0.025, 0.025, 0.02, 0.018])
STOCK_VOLATILITY = 0.085
EXIT, ENTRY = 0.007, 0.07  # monthly chances that a listing ends, and that a free place is taken


@dataclass(frozen=True)
class Simulation:
    source: Source
    market: MarketInputs
    macro: pd.DataFrame  # by the month at whose end it was known
    expected: np.ndarray  # the true expected excess return, row for row with `source.known`

    def expected_returns(self, panel: Panel) -> np.ndarray:
        """The true expected excess return of each row of the panel made from this simulation."""
        known = self.source.known
        rows = locate(panel.ids[panel.stock], panel.month - 1, known["id"], known["month"])
        return self.expected[rows]


def simulate(settings: SimulatedPanel) -> Simulation:
    """Months are drawn in order, so a later `last_year` leaves the earlier ones as they were."""
    months = np.arange(january(settings.first_year), january(settings.last_year + 1))
    names = (NAMED + [f"c{n:02d}" for n in range(5, settings.characteristics + 1)])[
        : settings.characteristics
    ]
    problems = Problems()
    problems.add(*unknown_names(dict.fromkeys(settings.exclude, "panel.exclude"), names))
    problems.raise_any()
    economy_rng, stock_rng = np.random.default_rng(settings.seed).spawn(2)
    economy = _economy(months, economy_rng)
    rows, characteristics = _stocks(settings, economy, stock_rng)

    excluded = {name.casefold() for name in settings.exclude}
    # The last month's stocks are held into a month that has not happened yet.
    earned = rows.loc[rows["month"] < months[-1], ["id", "month", "ret"]]
    source = Source(
        known=rows[["id", "month", "market_cap", "price", "spread", "nyse", "industry"]],
        characteristics=dict(zip(names, characteristics, strict=True)),
        features=[name for name in names if name not in excluded],
        returns=earned.assign(month=earned["month"] + 1),
        regressors={name: name for name in NAMED if name in names},
        ignored={name: "it is listed under `exclude`" for name in names if name in excluded},
        notes=["The stocks and every series are simulated."],
    )
    economy = economy.loc[months]
    market = MarketInputs(
        rf=economy["rf"],
        ff3=economy[FACTORS["ff3"]],
        ff5=economy[FACTORS["ff5"]],
        benchmark=economy["rf"] + economy["Mkt-RF"] - 0.1 * economy["SMB"],
        benchmark_name="the simulated large-stock index",
        volatility_index=100 * np.sqrt(12) * FACTOR_VOLATILITY[0] * economy["turbulence"],
    )
    return Simulation(source, market, economy[MACRO], rows["expected"].to_numpy())


def _fat_tails(rng: np.random.Generator, size: int) -> np.ndarray:
    """Student's t with five degrees of freedom, scaled to a variance of 1."""
    return rng.standard_t(5, size) * np.sqrt(3 / 5)


def _economy(months: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The factors and rate earned in each month, and the state of the economy at its end."""
    index = np.append(months, months[-1] + 1)
    persistence = np.array([0.9, 0.99, *np.linspace(0.95, 0.98, len(MACRO))])
    state, rows = rng.standard_normal(len(persistence)), []
    for _ in index:
        factors = PREMIA + FACTOR_VOLATILITY * np.exp(0.3 * state[0]) * _fat_tails(rng, 5)
        rf = 0.003 * np.exp(0.5 * state[1])
        state = persistence * state + np.sqrt(1 - persistence**2) * rng.standard_normal(len(state))
        rows.append([*factors.clip(-0.4, 0.4), rf, np.exp(0.3 * state[0]), *state[2:]])
    return pd.DataFrame(rows, index, [*FACTORS["ff5"], "rf", "turbulence", *MACRO])


def _signal(x: np.ndarray, cycle: float) -> np.ndarray:
    """Expected returns beyond the factors' premia: a part that is linear, and one that is not."""
    size, beme, op, inv, fifth, sixth = np.tanh(x[:DRIVERS].astype(float))
    linear = 0.005 * fifth - 0.003 * sixth + 0.002 * beme - 0.002 * inv
    nonlinear = 0.008 * beme * op - 0.006 * size * fifth + 0.008 * (inv**2 - 0.39)
    return linear + nonlinear + 0.002 * sixth * np.tanh(cycle)


def _stocks(
    settings: SimulatedPanel, economy: pd.DataFrame, rng: np.random.Generator
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Each listed stock's row at each month's end, with the return that it earns in the next.

    Stocks occupy a fixed number of places, which they leave and which new stocks take.
    """
    places = round(settings.stocks * (1 + EXIT / ENTRY))
    width = max(settings.characteristics, DRIVERS)
    persistence = np.resize(np.array([0.995, 0.98, 0.97, 0.95, 0.9, 0.6], np.float32), width)[
        :, None
    ]
    missing_share = np.resize([0, 0.05, 0.1, 0.1, 0.02, 0, 0.25], width)[:, None]

    def draw(count: int) -> np.ndarray:
        """Standard normal characteristics, each later one correlated with one of the first."""
        values = rng.standard_normal((width, count), np.float32)
        values[DRIVERS:] = (
            0.8 * values[DRIVERS:] + 0.6 * values[np.arange(DRIVERS, width) % DRIVERS]
        )
        return values

    x, listed = draw(places), np.zeros(places, bool)
    ids, industry = np.zeros(places, np.int64), np.zeros(places, np.int64)
    traits = np.zeros((4, places))  # lasting: beta, volatility, price level and exchange
    # Separate arrays, so that each is freed once it is ranked.
    room = places * len(economy)
    characteristics = [allocate(room, x.dtype) for _ in range(settings.characteristics)]
    frames, rows, next_id = [], 0, 10001
    entering = np.arange(places) < settings.stocks
    factors = economy[FACTORS["ff5"]].to_numpy()
    rf, turbulence, cycle = economy[["rf", "turbulence", MACRO[0]]].to_numpy().T
    for t, month in enumerate(economy.index[:-1]):
        x = persistence * x + np.sqrt(1 - persistence**2) * draw(places)
        count = int(entering.sum())
        x[:, entering], traits[:, entering] = draw(count), rng.standard_normal((4, count))
        ids[entering] = np.arange(next_id, next_id + count)
        industry[entering] = rng.integers(settings.industries, size=count)
        listed, next_id = listed | entering, next_id + count

        beta, noisiness, price_level, venue = traits
        size = x[0].astype(float)
        tilts = np.tanh(x[:4]) * np.array([-0.7, 0.5, 0.4, -0.4])[:, None]
        loadings = np.vstack([1 + 0.5 * np.tanh(beta), tilts])
        expected = PREMIA @ loadings + _signal(x, cycle[t])
        volatility = STOCK_VOLATILITY * np.exp(0.3 * noisiness - 0.2 * size) * turbulence[t] ** 0.5
        shock = (
            (factors[t + 1] - PREMIA) @ loadings
            + 0.02 * rng.standard_normal(settings.industries)[industry]
            + volatility * _fat_tails(rng, places)
        )
        # Cut on both sides, so that no stock loses everything and the mean stays the expected one.
        ret = rf[t + 1] + expected + shock.clip(-0.9, 0.9)
        leaving = listed & (rng.random(places) < EXIT * (1 - 0.6 * np.tanh(size)))
        leaving[listed.argmax()] = False  # no month is without stocks
        ret[leaving & (rng.random(places) < 0.3)] = np.nan  # some delisting returns are unknown

        seen = np.where(rng.random(x.shape, np.float32) < missing_share, np.nan, x)
        end = rows + int(listed.sum())
        for column, values in zip(characteristics, seen, strict=False):
            column[rows:end] = values[listed]
        rows = end
        frame = {
            "id": ids,
            "month": np.full(places, month, np.int32),
            "market_cap": np.exp(6 + 1.8 * size),
            "price": np.exp(2.7 + 0.7 * size + 0.6 * price_level),
            "spread": np.exp(-5.5 - 0.8 * size - 0.3 * price_level),
            "nyse": size + venue > 0.6,
            "industry": industry,
            "ret": ret,
            "expected": expected,
        }
        frames.append({name: values[listed] for name, values in frame.items()})
        listed = listed & ~leaving
        entering = ~listed & (rng.random(places) < ENTRY)
    columns = {name: np.concatenate([f.pop(name) for f in frames]) for name in list(frames[0])}
    return pd.DataFrame(columns, copy=False), [column[:rows] for column in characteristics]
