"""Draws time against hosts as an SVG, with both axes logarithmic."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 360, 64, 150, 16, 48
COLOURS = ["#1b6ca8", "#777777", "#c0392b"]

Series = dict[str, dict[int, float]]


def draw(series: Series) -> str:
    hosts = sorted({count for points in series.values() for count in points})
    times = [seconds for points in series.values() for seconds in points.values()]
    lowest, highest = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times)))

    def x(count: int) -> float:
        share = math.log(count / hosts[0]) / math.log(hosts[-1] / hosts[0])
        return round(LEFT + share * (WIDTH - LEFT - RIGHT), 1)

    def y(seconds: float) -> float:
        share = (math.log10(seconds) - lowest) / (highest - lowest)
        return round(HEIGHT - BOTTOM - share * (HEIGHT - TOP - BOTTOM), 1)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for power in range(lowest, highest + 1):
        level = y(10**power)
        parts.append(f'<path d="M{LEFT} {level}H{WIDTH - RIGHT}" stroke="#dddddd"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{level + 4}" text-anchor="end">{10**power:g} s</text>')
    parts += [f'<text x="{x(count)}" y="{HEIGHT - 28}" text-anchor="middle">{count:,}</text>' for count in hosts]
    parts.append(f'<text x="{(LEFT + WIDTH - RIGHT) / 2}" y="{HEIGHT - 8}" text-anchor="middle">hosts</text>')
    for index, (name, points) in enumerate(series.items()):
        colour, row = COLOURS[index], TOP + 20 * (index + 1)
        line = " ".join(f"{x(count)},{y(seconds)}" for count, seconds in sorted(points.items()))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x(count)}" cy="{y(points[count])}" r="3" fill="{colour}"/>' for count in points]
        parts.append(f'<text x="{WIDTH - RIGHT + 12}" y="{row}" fill="{colour}">{name}</text>')
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>\n' + "\n".join(parts) + "\n</svg>\n"
