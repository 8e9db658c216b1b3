"""The study's fits as a careful researcher writes them today: the peer for speed and accuracy.

Stock scikit-learn, XGBoost and PyTorch in one process, on every core, with each library's own
shortcuts: a warm-started elastic-net path, one decomposition per component grid, one binned
matrix per boosting grid, and batches sliced from a resident tensor.

    python benchmarks/peer.py STUDY.yaml OUT_DIR [MODEL ...]

It checks nothing and uses fixed seeds: it is a yardstick, not a model of the product.
Reads a `table` study with a clean Parquet panel and every grid value spelled out. Writes
`forecasts/` and `residuals/` as boundsort does, and prints each model's seconds as JSON.
$PEER_SEED (0) picks another set of seeds, to show how far its accuracy moves by chance.
"""

import copy
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import enet_path
from sklearn.model_selection import ParameterGrid
from sklearn.preprocessing import StandardScaler

Grid = dict[str, list[Any]]
Rows = tuple[np.ndarray, np.ndarray]
Predictor = Callable[[np.ndarray], np.ndarray]

SEED = int(os.environ.get("PEER_SEED", "0"))


def read_french(path: str) -> pd.DataFrame:
    lines = Path(path).read_text().splitlines()
    names = next(line for line in lines if "Mkt-RF" in line).replace(" ", "").split(",")[1:]
    rows = [line.split(",") for line in lines if re.match(r"\s*\d{6}\s*,", line)]
    months = pd.to_datetime([row[0].strip() for row in rows], format="%Y%m").to_period("M")
    return pd.DataFrame([row[1:] for row in rows], months, names).astype(float) / 100


def read_panel(study: dict[str, Any]) -> tuple[pd.DataFrame, np.ndarray]:
    """Return each holding month's keys and target, and its ranked features."""
    columns = study["panel"]["columns"]
    raw = pd.read_parquet(study["panel"]["path"])
    ids, months = raw[columns["id"]], pd.to_datetime(raw[columns["date"]]).dt.to_period("M")
    keys = pd.DataFrame({"id": ids, "month": months + 1})
    earned = pd.DataFrame({"id": ids, "month": months, "ret": raw[columns["ret"]].astype(float)})
    keys = keys.merge(earned, how="left")
    keys["realized"] = keys.pop("ret") - keys.month.map(read_french(study["factors"]["ff3"]).RF)
    names = study["panel"]["features"]
    if names == "all":
        names = [column for column in raw if column not in columns.values()]
    by_month = raw[names].replace([np.inf, -np.inf], np.nan).groupby(months)
    ranks = 2 * (by_month.rank() - 1) / (by_month.transform("count") - 1) - 1
    return keys, ranks.fillna(0).to_numpy(np.float32)


def linear_candidates(name: str, train: Rows, _: Rows, grid: Grid) -> Iterator[Predictor]:
    scaler = StandardScaler()
    x, mean = scaler.fit_transform(train[0].astype(float)), train[1].mean()
    y = train[1] - mean
    if name == "enet":
        paths = (enet_path(x, y, l1_ratio=r, alphas=grid["alpha"])[1].T for r in grid["l1_ratio"])
        slopes = [slope for path in paths for slope in path]
    else:
        counts = [min(count, x.shape[1]) for count in grid["n_components"]]
        if name == "pcr":
            pca = PCA(max(counts), svd_solver="covariance_eigh").fit(x)
            basis = pca.components_.T
            loadings = basis.T @ (x.T @ y) / (pca.explained_variance_ * (len(y) - 1))
        else:
            pls = PLSRegression(max(counts), scale=False).fit(x, y)
            basis, loadings = pls.x_rotations_, pls.y_loadings_[0]
        slopes = [basis[:, :count] @ loadings[:count] for count in counts]
    for slope in slopes:
        raw_slope = (slope / scaler.scale_).astype(np.float32)
        intercept = mean - scaler.mean_ @ raw_slope
        yield lambda new, b=raw_slope, a=intercept: new @ b + a


def forest_candidates(train: Rows, _: Rows, grid: Grid) -> Iterator[Predictor]:
    for point in ParameterGrid(grid):
        point["max_features"] = min(point["max_features"], train[0].shape[1])
        yield RandomForestRegressor(**point, n_jobs=-1, random_state=SEED).fit(*train).predict


def boosting_candidates(train: Rows, valid: Rows, grid: Grid) -> Iterator[Predictor]:
    import xgboost

    binned = xgboost.QuantileDMatrix(*train)
    watch = [(xgboost.QuantileDMatrix(*valid, ref=binned), "valid")]
    for point in ParameterGrid(grid):
        rounds, patience = point.pop("n_estimators"), point.pop("patience")
        point["seed"] = SEED
        booster = xgboost.train(
            point, binned, rounds, evals=watch, early_stopping_rounds=patience, verbose_eval=False
        )
        yield booster[: booster.best_iteration + 1].inplace_predict


def train_network(depth: int, train: Any, valid: Any, point: dict[str, Any], seed: int) -> Any:
    import torch
    from torch import nn

    torch.manual_seed(10_000 * SEED + seed)
    x, y = train
    widths = [x.shape[1], *[32, 16, 8, 4, 2][:depth]]
    layers = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU()]
    net = nn.Sequential(*layers, nn.Linear(widths[-1], 1), nn.Flatten(0)).to(x.device)
    weights = [layer.weight for layer in net if isinstance(layer, nn.Linear)]
    optimizer = torch.optim.Adam(net.parameters(), point["learning_rate"], fused=True)
    best_loss, best_epoch, best_net = np.inf, 0, net
    for epoch in range(point["epochs"]):
        net.train()
        order = torch.randperm(len(y), device=x.device)
        for batch in order.tensor_split(-(-len(y) // point["batch_size"])):
            penalty = sum(weight.abs().sum() for weight in weights)
            loss = nn.functional.mse_loss(net(x[batch]), y[batch]) + point["l1"] * penalty
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        net.eval()
        with torch.no_grad():
            valid_loss = nn.functional.mse_loss(net(valid[0]), valid[1]).item()
        if valid_loss < best_loss:
            best_loss, best_epoch, best_net = valid_loss, epoch, copy.deepcopy(net)
        elif epoch - best_epoch >= point["patience"]:
            break
    return best_net.requires_grad_(False)


def network_candidates(depth: int, train: Rows, valid: Rows, grid: Grid) -> Iterator[Predictor]:
    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    tensor = partial(torch.tensor, dtype=torch.float32, device=device)
    resident = [[tensor(part) for part in rows] for rows in (train, valid)]

    def average(nets: list[Any], new: np.ndarray) -> np.ndarray:
        x = tensor(new)
        return torch.stack([net(x) for net in nets]).mean(0).cpu().numpy()

    for point in ParameterGrid(grid):
        nets = [train_network(depth, *resident, point, seed) for seed in range(point["seeds"])]
        yield partial(average, nets)


CANDIDATES = {
    **{name: partial(linear_candidates, name) for name in ("enet", "pcr", "pls")},
    "rf": forest_candidates,
    "xgb": boosting_candidates,
    **{f"nn{depth}": partial(network_candidates, depth) for depth in range(1, 6)},
}


def splits(year: int, window: dict[str, int]) -> Iterator[tuple[int, Any, Any, Any]]:
    """Yield (fold, training, validation and predicted months); fold 0 is the point fit."""
    start = year - window["train_years"] - window["validation_years"]
    months = pd.period_range(f"{start}-01", f"{year}-12", freq="M").asi8
    past, cut = months[:-12], 12 * window["train_years"]
    yield 0, past[:cut], past[cut:], months[-12:]
    blocks = np.array_split(past, window["folds"])
    for k, valid in enumerate(blocks):
        calibration = blocks[(k + 1) % len(blocks)]
        yield k + 1, np.setdiff1d(past, np.r_[valid, calibration]), valid, calibration


def run_model(
    model: str, study: dict[str, Any], keys: pd.DataFrame, x: np.ndarray, out: Path
) -> None:
    spelled = study["grids"]["nn" if model.startswith("nn") else model]
    grid = {key: value if isinstance(value, list) else [value] for key, value in spelled.items()}
    month, y, window = pd.PeriodIndex(keys.month).asi8, keys.realized.to_numpy(), study["window"]
    known = ~np.isnan(y)
    for year in range(window["first_test_year"], window["last_test_year"] + 1):
        for fold, *parts in splits(year, window):
            train, valid, target = (np.isin(month, part) for part in parts)
            training, validation = ((x[rows & known], y[rows & known]) for rows in (train, valid))
            best = min(
                CANDIDATES[model](training, validation, grid),
                key=lambda predict, rows=validation: np.mean((predict(rows[0]) - rows[1]) ** 2),
            )
            result = keys[target].assign(forecast=best(x[target]).astype(float))
            result["month"] = result.month.dt.end_time.dt.normalize()
            path = out / f"forecasts/{model}/{year}.parquet"
            if fold:
                result["residual"] = result.pop("realized") - result.pop("forecast")
                result, path = result.dropna(), out / f"residuals/{model}/{year}/fold{fold}.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            result.to_parquet(path, index=False)


def main(study_file: str, out: str, *models: str) -> None:
    study = yaml.safe_load(Path(study_file).read_text())
    clock = time.perf_counter()
    keys, x = read_panel(study)
    seconds = {"panel": time.perf_counter() - clock}
    for model in models or study["models"]:
        clock = time.perf_counter()
        run_model(model, study, keys, x, Path(out))
        seconds[model] = time.perf_counter() - clock
    print(json.dumps({name: round(value, 2) for name, value in seconds.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
