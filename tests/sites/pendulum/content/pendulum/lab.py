import altair as alt
import numpy as np

from explorable import Choice, Slider, audit, chart, experiment, iterate

angle = Slider(10, 170, step=10, default=60, label="Release angle (degrees)")
damping = Slider(0.0, 1.0, step=0.1, default=0.2, label="Damping")
method = Choice(["Runge–Kutta", "Euler"], default="Runge–Kutta", label="Integrator")

GRAVITY, LENGTH, DT, STEPS = 9.81, 1.0, 0.02, 400


def slope(state, damping):
    theta, omega = state
    return np.array([omega, -GRAVITY / LENGTH * np.sin(theta) - damping * omega])


@experiment(live=True)
def swing(angle, damping, method):
    def step(state):
        k1 = slope(state, damping)
        if method == "Euler":
            return state + DT * k1
        k2 = slope(state + DT / 2 * k1, damping)
        k3 = slope(state + DT / 2 * k2, damping)
        k4 = slope(state + DT * k3, damping)
        return state + DT / 6 * (k1 + 2 * k2 + 2 * k3 + k4)

    theta, omega = iterate(step, [np.radians(angle), 0], steps=STEPS).T
    time = np.arange(STEPS + 1) * DT
    energy = 0.5 * (LENGTH * omega) ** 2 + GRAVITY * LENGTH * (1 - np.cos(theta))
    crossed = np.diff(np.signbit(theta))
    wrapped = np.arctan2(np.sin(theta), np.cos(theta))
    return {
        "energy": energy,
        "first_crossing": time[np.argmax(crossed)],
        "top_speed": np.max(np.linalg.norm([omega * np.cos(theta), omega * np.sin(theta)], axis=0)),
        "path": {"time": time, "angle": np.degrees(np.unwrap(wrapped))},
    }


@chart
def trace(swing):
    """The pendulum's angle over eight seconds."""
    return (
        alt.Chart(swing.path)
        .mark_line(clip=True)
        .encode(x="time:Q", y=alt.Y("angle:Q").scale(domain=[-180, 180]))
    )


@audit(method="Runge–Kutta", damping=0.0)
def conserves_energy(swing):
    """Without damping, Runge–Kutta keeps the energy to a part in ten thousand."""
    return np.allclose(swing.energy, swing.energy[0], rtol=1e-4)


@audit(method="Euler", damping=0.0)
def gains_energy(swing):
    """Without damping, Euler's method ends with more energy than it started with."""
    return swing.energy[-1] > swing.energy[0]
