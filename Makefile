PYTHON ?= $(or $(shell command -v python$(file <.python-version)),python3)
VENV := .venv
BIN := $(VENV)/bin

# The ROS wheels exist for x86_64 only. Elsewhere everything but the nodes is set up.
WHEELS := $(if $(filter x86_64,$(shell uname -m)),yes)
PINS := requirements/constraints.txt
NEEDS := requirements/development.txt $(if $(WHEELS),requirements/ros-wheels.txt)
READY := $(VENV)/packages.done $(VENV)/weights.done $(if $(WHEELS),$(VENV)/messages.done)

PEERS := .venv-peers
PYTEST := $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: setup demo test quick lint colcon bench

setup: $(READY)
	@tools/ensure_libgl.sh $(BIN)/python

demo: setup
	$(BIN)/roomsight demo

test: setup
	$(PYTEST)

quick: setup
	$(PYTEST) test/unit -m "not slow"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

colcon: setup
	tools/check_colcon.sh $(abspath $(VENV))

bench: setup $(PEERS)/packages.done
	PYTHONPATH=benchmarks $(BIN)/python -m side_by_side --peers $(PEERS)/bin/python \
		--objects $(OBJECTS) --rooms $(ROOMS) --elsewhere $(ELSEWHERE) $(OPTIONS)

$(PEERS)/packages.done: requirements/peers.txt $(PINS)
	test -x $(PEERS)/bin/pip || $(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install -c $(PINS) -r $<
	touch $@

$(VENV)/packages.done: setup.cfg $(PINS) $(NEEDS)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -c $(PINS) $(addprefix -r ,$(NEEDS)) -e '.[train,drone,test]'
	touch $@

# Without the hub, all but refining still works, and that tries again when it is run.
$(VENV)/weights.done: $(VENV)/packages.done
	tools/ensure_libgl.sh $(BIN)/python
	-$(BIN)/roomsight download
	touch $@

$(VENV)/messages.done: $(VENV)/packages.done tools/build_messages.py src/roomsight_core/messages/definitions.py
	$(BIN)/python tools/build_messages.py
	touch $@
