PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
TREE := build/tree/synthboard
# The tests take a core each, so their libraries must not take more, and a sweep starts workers
# only where its test sets `jobs`.
PYTEST := OMP_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 $(BIN)/pytest --numprocesses auto --dist worksteal

.PHONY: install quickstart check test lint docs speed gpu slurm

install: $(INSTALLED)

# pip would compile bytecode on one core. A few libraries ship files that don't compile.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt \
		--editable '.[cluster,dp,tune,dev]'
	$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' .venv/lib bench generators metrics tabular || true
	$(BIN)/python -m synthboard.execution.precompile
	touch $@

quickstart: install
	$(BIN)/synthboard run experiment=quickstart

# tests/conftest.py says which tests are slow. Those that need a public dataset skip here.
check: lint
	SYNTHBOARD_DATA=build/no-data $(PYTEST) -m 'not slow' -q -r fE --durations 5

test: install
	$(PYTEST)

# mypy and import-linter can't follow `package-dir`, so they get the package as a tree of links.
lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	rm -rf $(TREE) && mkdir -p $(TREE)
	ln -s $(abspath $(wildcard bench/*) conf generators metrics tabular) $(TREE)
	$(BIN)/mypy
	PYTHONPATH=$(dir $(TREE)) $(BIN)/lint-imports

docs: install
	$(BIN)/python docs/generate.py

speed: install
	$(BIN)/pytest tests/speed -o python_files='bench_*.py' --capture no

# The published diffusion sizes. The steps are timed last, when they have the card to themselves.
gpu: install
	$(BIN)/python -c 'import torch; torch.cuda.init()'
	OMP_NUM_THREADS=1 TORCHINDUCTOR_COMPILE_THREADS=4 $(BIN)/pytest -rA --durations 0 \
		tests/speed/bench_diffusion_sizes.py --numprocesses 6 --dist loadgroup $(ARGS)
	$(BIN)/pytest tests/speed/bench_diffusion.py -k step --capture no

# Needs root, and Debian's slurmctld, slurmd and munge. The daemons can't outlive the namespaces.
slurm: install
	unshare --net --pid --fork --kill-child --mount-proc \
		bash -c '$(BIN)/pytest tests/bench/slurm/check_cluster.py $(ARGS); exit $$?'
