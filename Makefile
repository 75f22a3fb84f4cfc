# Everything is installed inside the checkout: uv and its cache in .tools, the project in .venv.
PYTHON ?= python3
UV := .tools/uv/bin/uv
export UV_CACHE_DIR ?= $(CURDIR)/.tools/cache
export UV_PYTHON_DOWNLOADS := never
# Compiling programs and planning queries is much of the tests' work, and much of that is in malloc.
PYTEST := LD_PRELOAD=$(firstword $(wildcard /usr/lib/*/libtcmalloc_minimal.so.4)) \
	.venv/bin/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: install demo test test-slow test-all drills lint docs benchmark

install: $(UV)
	$(UV) sync --locked --quiet --python $(PYTHON)

demo: install
	.venv/bin/plausibly demo

test: install
	$(PYTEST)

test-slow: install
	$(PYTEST) -m 'slow and not drill'

test-all: test test-slow

docs: install
	.venv/bin/python docs/generate.py

drills: install
	.venv/bin/pytest -m drill

lint: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

benchmark: install
	$(UV) sync --locked --quiet --python $(PYTHON) --group peers
	status=0; for name in crowd ratings estimates matches dermatology documents decisions loading growth speed; do \
		.venv/bin/python -m benchmarks.$$name || status=1; \
	done; exit $$status

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet --no-cache-dir --disable-pip-version-check 'uv>=0.13,<0.14'
