import altair as alt
import numpy as np

from explorable import Choice, Slider, audit, chart, experiment

penalty = Slider(0.0, 5.0, step=0.25, default=1.0, label="Ridge penalty")
outlier = Slider(-6.0, 6.0, step=1.0, default=0.0, label="Shift of the last point")
degree = Choice([1, 3, 5], default=3, label="Degree")

X = np.linspace(-1, 1, 25)
Y = 1 + 2 * X - X**3 + np.random.default_rng(2).normal(0, 0.3, X.size)


@experiment(live=True)
def fit(penalty, outlier, degree):
    y = np.array(Y)
    y[-1] += outlier
    design = np.c_[np.ones(len(X)), np.column_stack([X**k for k in range(1, degree + 1)])]
    gram = design.T @ design + penalty * np.eye(degree + 1)
    ridge = np.linalg.solve(gram, design.T @ y)
    ordinary, *_ = np.linalg.lstsq(design, y, rcond=None)
    residuals = y - design @ ridge
    return {
        "ridge": ridge,
        "ordinary": ordinary,
        "sizes": np.r_[np.linalg.norm(ridge), np.linalg.norm(ordinary)],
        "r_squared": 1 - residuals.var() / y.var(),
        "freedom": np.trace(design @ np.linalg.inv(gram) @ design.T),
        "worst_x": np.take(X, np.abs(residuals).argmax()),
        "spread": np.median(np.abs(residuals - np.median(residuals))),
        "counts": np.histogram(residuals, bins=8, range=(-2, 2))[0],
        "points": {"x": X, "y": y, "fitted": design @ ridge},
    }


@chart
def curve(fit):
    """Twenty-five points and the polynomial fitted to them."""
    base = alt.Chart(fit.points).encode(x="x:Q")
    return base.mark_point().encode(y="y:Q") + base.mark_line().encode(y="fitted:Q")


@audit(penalty=0.0)
def unpenalised(fit):
    """Without a penalty, ridge regression is least squares."""
    return np.isclose(fit.ridge, fit.ordinary)


@audit
def shrinks(fit):
    """The penalty never lengthens the vector of coefficients."""
    return fit.sizes[0] <= fit.sizes[1] + 1e-9
