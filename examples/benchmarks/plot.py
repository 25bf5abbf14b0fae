"""Draw quality against speed from the first table of `docs/results.md`."""

from pathlib import Path

from matplotlib import pyplot

DOCS = Path(__file__).parents[2] / "docs"

if __name__ == "__main__":
    table = next(part for part in (DOCS / "results.md").read_text(encoding="utf-8").split("\n\n") if part[0] == "|")
    header, _, *rows = ([cell.strip(" `") for cell in line.strip("|").split("|")] for line in table.splitlines())
    figure, axes = pyplot.subplots(figsize=(7, 3.8), layout="constrained")
    for row in (dict(zip(header, cells, strict=True)) for cells in rows):
        if row["ms an article"]:
            point = float(row["ms an article"].replace(",", "")), float(row["R-1"])
            axes.scatter(*point, color="#b8860b" if row["Condensed"] else "#59636e")
            axes.annotate(row["System"], point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Milliseconds an article, on 2 cores", ylabel="ROUGE-1 on CNN/DailyMail")
    axes.margins(0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "quality-and-speed.png", dpi=110)
