PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test encoders test-lowest lint bench pins

demo: .venv/installed
	$(BIN)/avf run config.yaml

# Each of the tests' many jobs would compile avf again where PYTHONDONTWRITEBYTECODE is set.
test: .venv/tested
	$(BIN)/python -m compileall -q avf
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup $(PYTEST)

# With pip, because uv would pass over a CPU build of PyTorch that pip is set up to find.
encoders: .venv/tested
	$(BIN)/pip install --quiet --disable-pip-version-check -c envs/pins.txt torch==2.13.0 -e '.[encoders]'

test-lowest: .venv/installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct -e .
	$(BIN)/uv pip install --quiet --python build/lowest -e '.[test]' uv
	build/lowest/bin/pytest -n auto --maxprocesses 4 --dist loadgroup $(PYTEST)

lint: .venv/tested
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The two OpenBLAS settings, where a machine has them, force an older kernel on everyone.
bench: .venv/benched
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks

pins: .venv/installed
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet -o envs/pins.txt

INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c envs/pins.txt

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(INSTALL) -e .
	touch $@

.venv/tested: .venv/installed
	$(INSTALL) -e '.[test]'
	touch $@

.venv/benched: .venv/installed benchmarks/peers.txt
	$(BIN)/pip install --quiet -c envs/pins.txt -r benchmarks/peers.txt
	touch $@
