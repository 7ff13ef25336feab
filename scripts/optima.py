"""Writes the examples' generated data, and their optima as CVXPY finds them to optima.json.

Run it with numpy and cvxpy installed: python scripts/optima.py
Each problem is stated here anew, with the params of its config.yaml, or else in bench/script_cases.py.
"""

import json
import sys
from pathlib import Path

import cvxpy as cp
import numpy as np

HERE = Path(__file__).parent
TOLERANCE = 1e-10

sys.path.insert(0, str(HERE.parent / "bench"))
from script_cases import CASES


def write(path, header, *columns):
    np.savetxt(HERE / path, np.column_stack(columns), fmt="%.4g", delimiter=",", header=header, comments="")


def read(path):
    return np.loadtxt(HERE / path, delimiter=",", skiprows=1)


def generate():
    rng = np.random.default_rng(1)
    trend = np.interp(np.arange(120), [0, 30, 75, 119], [0, 4, 1, 3])
    outliers = (rng.random(120) < 0.06) * rng.normal(0, 5, 120)
    write("huber-trend/signal.csv", "y", trend + rng.normal(0, 0.25, 120) + outliers)

    assets = rng.normal(0, 1, (60, 1)) + rng.normal(0, 1, (60, 8))
    index = assets @ [0.5, 0.3, 0.3, 0.1, 0, 0, -0.1, -0.2] + rng.normal(0, 0.2, 60)
    write("nonnegative-sum/returns.csv", "a,b,c,d,e,f,g,h,index", assets, index)

    skill = np.linspace(-1.5, 1.5, 8)
    pairs = np.array([rng.choice(8, 2, replace=False) for _ in range(100)])
    first_wins = rng.random(100) < 1 / (1 + np.exp(skill[pairs[:, 1]] - skill[pairs[:, 0]]))
    write("finite-sum/matches.csv", "winner,loser", np.where(first_wins[:, None], pairs, pairs[:, ::-1]))

    write("matrix-free/day.csv", "y", np.repeat([1, 4, 2.5, 1], [14, 10, 16, 8]) + rng.normal(0, 0.4, 48))


def regression(name):
    """Gives the weights and the residuals of a model of standardised columns with an intercept."""
    data = read(f"../examples/data/{name}.csv")
    x, y = data[:, :-1], data[:, -1]
    w = cp.Variable(x.shape[1])
    return w, ((x - x.mean(0)) / x.std(0)) @ w + cp.Variable() - y


def squared(r):
    return cp.sum_squares(r) / (2 * r.size)


def huber_trend():
    y = read("huber-trend/signal.csv")
    w = cp.Variable(y.size)
    return cp.mean(cp.huber(w - y, 0.5)) / 2 + 0.05 * cp.norm1(cp.diff(w, 2)), []


def overlapping_groups():
    w, r = regression("diabetes")
    groups = [[0, 1], [2, 3, 8], [4, 5, 7], [6, 7, 8], [8, 9]]
    return squared(r) + 8 * sum(cp.norm2(w[g]) for g in groups), []


def graph_guided_svm():
    data = read("../examples/data/digits.csv.gz")
    x, y = data[:, :-1], np.where(data[:, -1] == 8, 1, -1)
    w = cp.Variable((8, 8))
    hinge = cp.mean(cp.pos(1 - cp.multiply(y, x @ cp.vec(w, order="C") + cp.Variable())))
    return hinge + 0.01 / 2 * cp.sum_squares(w) + 0.01 * sum(cp.sum(cp.abs(cp.diff(w, axis=a))) for a in (0, 1)), []


def nonnegative_sum():
    data = read("nonnegative-sum/returns.csv")
    w = cp.Variable(8)
    return squared(data[:, :-1] @ w - data[:, -1]), [w >= 0, cp.sum(w) == 1]


def formula_loss():
    w, r = regression("concrete")
    log_cosh = cp.logistic(2 * r / 5) - r / 5 - np.log(2)
    return 5 * cp.mean(log_cosh) + 0.05 * cp.norm1(w), []


def custom_prox():
    w, r = regression("diabetes")
    return squared(r) + 3 * (cp.norm1(w) + cp.sum(cp.square(cp.pos(cp.abs(w) - 10))) / 20), []


def two_block():
    w, r = regression("diabetes")
    prior = np.array([-3, -14, 15, 12, -8, -3, -14, 0, 30, 0])
    x1 = cp.Variable(11)
    return squared(r) + 2 * cp.norm1(x1), [w - x1[:10] - x1[10] == prior]


def custom_loss():
    w, r = regression("diabetes")
    return cp.mean(0.9 * cp.square(cp.neg(r)) + 0.1 * cp.square(cp.pos(r))) + 2 * cp.norm1(w), []


def finite_sum():
    winner, loser = read("finite-sum/matches.csv").astype(int).T
    w = cp.Variable(8)
    return cp.mean(cp.logistic(w[loser] - w[winner])) + 0.01 / 2 * cp.sum_squares(w), []


def matrix_free():
    y = read("matrix-free/day.csv")
    w = cp.Variable(y.size)
    return squared(w - y) + 0.02 * (cp.norm1(cp.diff(w)) + cp.abs(w[0] - w[-1])), []


def solve(name, objective, constraints, scale=1, solver=None):
    problem = cp.Problem(cp.Minimize(scale * objective), constraints)
    if solver == "SCS":  # Clarabel stalls on semidefinite cones at this tolerance
        problem.solve(cp.SCS, eps_abs=TOLERANCE, eps_rel=TOLERANCE)
    else:
        problem.solve(cp.CLARABEL, tol_gap_abs=TOLERANCE, tol_gap_rel=TOLERANCE, tol_feas=TOLERANCE)
    assert problem.status == cp.OPTIMAL, (name, problem.status)
    return float(objective.value)


if __name__ == "__main__":
    generate()
    examples = [huber_trend, overlapping_groups, nonnegative_sum, formula_loss, custom_prox, two_block,
                custom_loss, finite_sum, matrix_free, graph_guided_svm]
    objectives = {example.__name__.replace("_", "-"): solve(example.__name__, *example()) for example in examples}
    for case in CASES:
        instance = case.instance(case.small)
        (HERE / case.script / instance.file).write_bytes(instance.content)
        objectives[case.script] = solve(case.script, instance.objective, instance.constraints, instance.scale, case.solver)
    optima = {
        "method": f"optima.py: CVXPY {cp.__version__} with Clarabel, or SCS for semidefinite cones; gap and feasibility tolerances {TOLERANCE}",
        "objectives": objectives,
    }
    (HERE / "optima.json").write_text(json.dumps(optima, indent=2) + "\n")
