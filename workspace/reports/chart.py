"""Where the lines of the chart of error against rows kept lie, in an SVG's coordinates."""

import math

from workspace.model import Json

WIDTH, HEIGHT, LEFT, RIGHT_MARGIN, TOP, BOTTOM = 760, 300, 46, 16, 10, 256
TICK_STEPS, MOST_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2), 6


def chart(selection: list[Json], marked: float | None = None, width: int = WIDTH) -> Json | None:
    """`marked` is the share of a point to pick out."""
    points = [point for point in selection if point["rate"] is not None]
    if len(points) < 2:
        return None
    highest = max(point["high"] for point in points)
    step = next(step for step in TICK_STEPS if highest / step <= MOST_TICKS)
    ticks, right = max(math.ceil(highest / step), 1), width - RIGHT_MARGIN

    def x(share: float) -> float:
        return round(LEFT + share * (right - LEFT), 1)

    def y(rate: float) -> float:
        return round(BOTTOM - rate / (ticks * step) * (BOTTOM - TOP), 1)

    def path(name: str) -> list[str]:
        return [f"{x(point['keep'])},{y(point[name])}" for point in points]

    marks = [{"x": x(point["keep"]), "y": y(point["rate"])} for point in points if point["keep"] == marked]
    return {"width": width, "height": HEIGHT, "left": LEFT, "right": right, "top": TOP, "bottom": BOTTOM} | {
        "mark": marks[0] if marks else None,
        "line": " ".join(path("rate")),
        "band": " ".join(path("high") + path("low")[::-1]),
        "rates": [{"place": y(tick * step), "label": f"{tick * step:.0%}"} for tick in range(ticks + 1)],
        "shares": [{"place": x(tick / 10), "label": f"{tick / 10:g}"} for tick in range(11)],
    }
