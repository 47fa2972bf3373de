PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
INSTALLED_FOR_TESTS := .venv/.installed-for-tests
NODE_MODULES := client-vscode/node_modules/.package-lock.json
E2E_MODULES := $(patsubst %,tests/e2e/%/node_modules/.package-lock.json,agents tools)
SLOW_TESTS := tests/e2e $(patsubst %,tests/scenarios/test_%.py,causes cut_off_landing doubts old_failures_and_flakes projects proof stated_checks)
SLOW_TESTS += $(patsubst %,tests/scenarios/test_%.py,comments everyday_git notifications pull_requests questions take_over)
SLOW_TESTS += $(patsubst %,tests/scenarios/test_%.py,briefing first_checks git_drivers queue)
SLOW_TESTS += $(patsubst %,tests/sandbox/test_%.py,agent_state confinement modes paths trouble)
# One more than the cores, since a test often waits for the disk or for a process.
WORKERS := $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
NEWEST_GIT := 2.56.0
GIT_TESTS := tests/repo $(patsubst %,tests/scenarios/test_%.py,config_hooks hooks landing private_git setup_and_git)

.PHONY: demo test lint test-newest-git test-e2e test-extra bench vsix editor recording

demo: $(INSTALLED)
	@$(BIN)/planrun demo

test: lint
	npm --prefix client-vscode test
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal $(addprefix --ignore ,$(SLOW_TESTS))

lint: $(INSTALLED_FOR_TESTS) $(NODE_MODULES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix client-vscode run check

# Only git goes on PATH: its prefix has a Perl and an OpenSSL of its own.
test-newest-git: $(INSTALLED_FOR_TESTS) .tools/git-$(NEWEST_GIT)/only/git
	PATH="$(CURDIR)/.tools/git-$(NEWEST_GIT)/only:$$PATH" $(BIN)/pytest -q -n $(WORKERS) --dist worksteal $(GIT_TESTS)

test-e2e: $(INSTALLED_FOR_TESTS) $(E2E_MODULES) vsix
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not extra" $(SLOW_TESTS)

test-extra: $(INSTALLED_FOR_TESTS) $(E2E_MODULES) vsix
	$(BIN)/pytest -q -n 2 --dist worksteal -m extra $(SLOW_TESTS)

bench: $(INSTALLED_FOR_TESTS)
	$(BIN)/python -m tests.benchmarks $(BENCH)

vsix: $(INSTALLED) $(NODE_MODULES)
	rm -rf dist/server
	$(BIN)/pip wheel -q --no-deps --wheel-dir dist/server .
	cp constraints.txt dist/server/
	npm --prefix client-vscode run package

editor: $(INSTALLED) vsix
	@sh client-vscode/scripts/open-demo.sh

recording: $(INSTALLED_FOR_TESTS) vsix
	$(BIN)/pip install -q -r tests/e2e/tools/requirements.txt
	$(BIN)/python -m tests.e2e.tools.record_demo

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "planrun needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	[ -x $(BIN)/pip ] || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

$(INSTALLED_FOR_TESTS): $(INSTALLED)
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@

.tools/git-%/only/git:
	micromamba create -y -q -p "$(CURDIR)/.tools/git-$*" -c conda-forge git=$*
	mkdir -p $(@D)
	ln -s ../bin/git $@

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci --ignore-scripts
