import pytest
from runner import Solver


def solver_in(folder):
    solver = Solver(folder)
    yield solver
    for started in solver.started:
        started.kill()


@pytest.fixture
def solve(tmp_path):
    """solve(case, *arguments, ranks=1, output="out", expect=0, env=None) gives a runner.Run."""
    yield from solver_in(tmp_path)


@pytest.fixture(scope="module")
def solve_once(tmp_path_factory):
    """The same, for a fixture whose run a module's tests share."""
    yield from solver_in(tmp_path_factory.mktemp("shared"))
