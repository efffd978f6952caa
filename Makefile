PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

MEM0 := .venv-mem0
LIBRARIES := .venv-libraries

# Only what is imported gets compiled, and that once: the tests start hundreds of processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: model libraries demo test test-long lint format bench bench-speed

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile torch==2.13.0
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	touch $@

# LangChain, mem0 and the others pin versions that ours exclude.
$(LIBRARIES)/.ready: benchmarks/libraries/requirements.txt
	$(PYTHON) -m venv $(LIBRARIES)
	$(LIBRARIES)/bin/pip install --quiet --no-compile --requirement $<
	touch $@

libraries: $(LIBRARIES)/.ready

demo: $(READY)
	$(BIN)/forgetdb demo

# Each worker has a core, and torch's idle threads would spin on the other's.
test: $(READY) libraries
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m "not long"

test-long: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m long

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

model: $(READY)
	$(BIN)/python -m benchmarks.prose.train $(DATA)

bench: $(READY)
	$(BIN)/python -m benchmarks.forgetting $(ARGS)

$(MEM0)/.ready: pyproject.toml
	$(PYTHON) -m venv $(MEM0)
	$(MEM0)/bin/pip install --quiet "mem0ai>=2,<3" "psycopg[binary,pool]" --editable .
	touch $@

bench-speed: $(READY) $(MEM0)/.ready
	$(BIN)/pip install --quiet faiss-cpu
	$(BIN)/python -m benchmarks.speed --mem0-python $(MEM0)/bin/python $(ARGS)
