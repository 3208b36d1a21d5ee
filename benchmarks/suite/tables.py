"""Figures as Markdown and CSV."""

import csv


def duration(seconds):
    unit, scale = (
        ("µs", 1e6) if seconds < 999.5e-6 else ("ms", 1e3) if seconds < 0.9995 else ("s", 1)
    )
    value = seconds * scale
    return f"{value:.{1 if value < 9.95 else 0}f} {unit}"


def times(ratio):
    return f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:,.0f}"


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def grid(figures, small, large):
    """A row for each subject. A cell is the large time, its growth, and its ratio to the floor."""
    found = {(one.subject, one.job, one.size): one for one in figures}
    subjects = dict.fromkeys(one.subject for one in figures)
    jobs = dict.fromkeys(one.job for one in figures)

    def cell(subject, job):
        if not (one := found.get((subject, job, large))):
            return ""
        parts = [duration(one.cost.seconds)]
        if less := found.get((subject, job, small)):
            parts.append(f"g{times(one.cost.seconds / less.cost.seconds)}")
        return " ".join([*parts, f"f{times(one.cost.seconds / one.floor)}"] if one.floor else parts)

    def memory(subject):
        less, more = (
            max((f.cost.megabytes for f in figures if (f.subject, f.size) == key), default=0)
            for key in ((subject, small), (subject, large))
        )
        return f"{more:,.0f} g{times(more / less)}" if less else f"{more:,.0f}"

    rows = [[name, *(cell(name, job) for job in jobs), memory(name)] for name in subjects]
    return markdown(["", *jobs, "peak MB"], rows)


def listing(figures):
    rows = [
        [name, duration(seconds), duration(floor), f"{seconds / floor:.2f}", f"{megabytes:,.0f}"]
        for name, _, _, (seconds, megabytes), floor in figures
    ]
    return markdown(["", "time", "floor", "ratio", "peak MB"], rows)


def write_csv(parts, path):
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["part", "subject", "job", "size", "seconds", "peak_mb", "floor_seconds"])
        for part, figures in parts.items():
            out.writerows([part, *one[:3], *one.cost, one.floor] for one in figures)
