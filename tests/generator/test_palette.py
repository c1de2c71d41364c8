import itertools

import numpy as np
import pytest

from explorable.style import HUES, PALETTE, TEXT_COLORS

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
# Ottosson's Oklab, in which about 0.02 is a just noticeable difference.
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def linear(name, dark):
    c = np.array(list(bytes.fromhex(PALETTE[name][dark][1:]))) / 255
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("dark", [0, 1])
def test_every_colour_is_legible_as_text(dark):
    for pair in itertools.product(TEXT_COLORS, ["paper", "wash"]):
        low, high = sorted(linear(name, dark) @ [0.2126, 0.7152, 0.0722] for name in pair)
        assert (high + 0.05) / (low + 0.05) >= 4.5, pair


@pytest.mark.parametrize("dark", [0, 1])
@pytest.mark.parametrize("vision", VISION)
def test_hues_stay_apart(dark, vision):
    seen = {name: np.clip(VISION[vision] @ linear(name, dark), 0, 1) for name in HUES}
    places = {name: TO_OKLAB @ np.cbrt(TO_CONES @ rgb) for name, rgb in seen.items()}
    for first, second in itertools.combinations(HUES, 2):
        assert np.linalg.norm(places[first] - places[second]) > 0.08, (first, second)
