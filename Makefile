# Each target first sets up .venv with the tested versions. It needs only Python 3.11 to 3.14.
PYTHON ?= python3
CORES ?= 2
# The builds of PyTorch and XGBoost: cpu, cuda, or auto, which looks for NVIDIA's driver.
DEVICE ?= auto
BIN = .venv/bin

.PHONY: demo install test test-slow lint docs settings-page

demo: .venv/installed
	$(BIN)/snakemake --cores $(CORES)

install: .venv/installed

test: .venv/installed
	$(BIN)/pytest -q -n $(CORES) --dist loadgroup

test-slow: .venv/installed
	$(BIN)/pytest -q -n $(CORES) --dist loadgroup -m slow

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs site

settings-page: .venv/installed
	$(BIN)/python -m boundsort.study.reference > docs/settings.md

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) envs/install.py --check
	$(PYTHON) -m venv .venv
	$(BIN)/python envs/install.py --device $(DEVICE) --extras dev
	touch $@
