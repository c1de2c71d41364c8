import altair as alt
import numpy as np

from explorable import Slider, audit, chart, experiment, iterate

log_noise = Slider(-4, 1, default=-2, label="Process noise (power of ten)")
width = Slider(1, 15, step=2, default=5, label="Moving average width")

N = 80
TIME = np.arange(N)
TRUTH = 5 * np.sin(TIME / 12)
READINGS = TRUTH + np.random.default_rng(1).normal(size=N)
F = np.array([[1.0, 1.0], [0.0, 1.0]])
H = np.array([[1.0, 0.0]])


def rms(error):
    return np.sqrt(np.mean(error**2))


@experiment(live=True)
def kalman(log_noise):
    Q = 10**log_noise * np.array([[1 / 3, 1 / 2], [1 / 2, 1]])

    def step(state):
        t, x, P = state
        x, P = F @ x, F @ P @ F.T + Q
        gain = P @ H.T @ np.linalg.inv(H @ P @ H.T + 1)
        x += gain @ (np.take(READINGS, t) - H @ x)
        return t + 1, x, (np.eye(2) - gain @ H) @ P

    _, x, P = iterate(step, (0, np.zeros(2), 10 * np.eye(2)), steps=N)
    return {
        "covariance": P,
        "error": rms(x[1:, 0] - TRUTH),
        "track": {"time": TIME, "reading": READINGS, "estimate": x[1:, 0]},
    }


@experiment(live=True)
def smoothing(width):
    window = (abs(np.arange(-7, 8)) <= width // 2) / width
    alpha = 2 / (width + 1)
    exponential = np.zeros(N)
    exponential[0] = READINGS[0]
    for t in range(1, N):
        exponential[t] = alpha * READINGS[t] + (1 - alpha) * exponential[t - 1]
    return {
        "gain": np.abs(np.cos(np.outer(np.linspace(0, np.pi, 33), np.arange(-7, 8))) @ window),
        "exponential": exponential,
        "error": rms(np.convolve(READINGS, window, mode="same") - TRUTH),
        "lag_one": np.correlate(exponential[1:], exponential[:-1])[0] / (exponential @ exponential),
    }


@chart
def tracking(kalman):
    """Noisy readings of a sine wave, and the filter's estimate."""
    base = alt.Chart(kalman.track).encode(x="time:Q")
    return base.mark_point().encode(y="reading:Q") + base.mark_line().encode(y="estimate:Q")


@audit
def covariance_is_positive(kalman):
    """The covariance stays positive definite."""
    return np.linalg.eigvalsh(kalman.covariance) > 0


@audit
def passes_constants(smoothing):
    """A moving average keeps a constant signal, and amplifies no frequency."""
    return np.isclose(smoothing.gain[0], 1) & (smoothing.gain <= 1 + 1e-12)
