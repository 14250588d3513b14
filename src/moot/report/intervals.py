"""How sure a share is, at 95%."""

import math
from statistics import NormalDist

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


def wilson(right: int, total: int) -> tuple[float, float]:
    centre = (right + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(right * (total - right) / total + Z**2 / 4) / (total + Z**2)
    return 0.0 if right == 0 else centre - half, 1.0 if right == total else centre + half
