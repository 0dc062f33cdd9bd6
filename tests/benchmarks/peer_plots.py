"""The same plots in matplotlib, with the axes drawn once and the rest blitted."""

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from mcgui.plots.marks import Area, Band, Bars, Line, Points, Regions, Remark, Rule


def outline(mark):
    if isinstance(mark, Area):
        return np.column_stack([mark.x, mark.y])
    if isinstance(mark, Bars):
        return np.column_stack([np.repeat(mark.edges, 2), np.concatenate([[0], np.repeat(mark.heights, 2), [0]])])
    keep = np.isfinite(mark.low + mark.high)
    x = mark.x[keep]
    return (
        np.column_stack([np.append(x, x[::-1]), np.append(mark.low[keep], mark.high[keep][::-1])])
        if keep.any()
        else np.zeros((3, 2))
    )


def artist_for(axes, mark):
    style = {"color": f"C{mark.role % 10}" if isinstance(mark.role, int) else "k", "alpha": mark.opacity}
    if isinstance(mark, Area | Band | Bars):
        return axes.add_patch(
            Polygon(outline(mark), linewidth=0, hatch="//" * getattr(mark, "hatched", False), **style)
        )
    if isinstance(mark, Remark):
        return axes.text(1, 1, mark.text, transform=axes.transAxes, ha="right", va="top", size=8)
    if isinstance(mark, Regions):
        return axes.imshow(
            mark.cells,
            extent=(*mark.x, *mark.y),
            origin="lower",
            aspect="auto",
            alpha=mark.opacity,
            interpolation="nearest",
        )
    if isinstance(mark, Rule):
        return (axes.axvline if mark.vertical else axes.axhline)(mark.value, linestyle="--", linewidth=0.75, **style)
    if isinstance(mark, Points):
        return axes.plot(mark.x, mark.y, "o", markersize=0.72 * mark.size, markeredgewidth=0, **style)[0]
    return axes.plot(mark.x, mark.y, "--" if mark.dashed else "-", linewidth=0.72 * mark.width, **style)[0]


class Blitted:
    """Marks that are the same object in `first` and `second` go into the background, as they do in mcgui."""

    def __init__(self, first, second, size):
        self.canvas = FigureCanvasQTAgg(Figure())
        self.canvas.resize(size)
        self.canvas.show()
        self.moving = []
        for index, (plot, later) in enumerate(zip(first.plots, second.plots, strict=True)):
            left, top, width, height = plot.cell
            axes = self.canvas.figure.add_axes((left + 0.05, 1 - top - height + 0.07, width - 0.06, height - 0.12))
            for place, mark in enumerate(plot.marks):
                artist = artist_for(axes, mark)
                if not any(mark == other for other in later.marks):
                    artist.set_animated(True)
                    self.moving.append((index, place, type(mark), artist))
            axes.set(title=plot.title, xlabel=plot.x.label, ylabel=plot.y.label, xlim=plot.x.range, ylim=plot.y.range)
            axes.set(xscale="log" if plot.x.log else "linear", yscale="log" if plot.y.log else "linear")
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.canvas.figure.bbox)

    def show(self, view):
        self.canvas.restore_region(self.background)
        for index, place, kind, artist in self.moving:
            marks = view.plots[index].marks
            mark = marks[place] if place < len(marks) and type(marks[place]) is kind else None
            if isinstance(mark, Line | Points):
                artist.set_data(mark.x, mark.y)
            elif isinstance(mark, Area | Band | Bars):
                artist.set_xy(outline(mark))
            elif isinstance(mark, Remark):
                artist.set_text(mark.text)
            elif isinstance(mark, Rule):
                (artist.set_xdata if mark.vertical else artist.set_ydata)([mark.value] * 2)
            elif isinstance(mark, Regions):
                artist.set_data(mark.cells)
            artist.axes.draw_artist(artist)
        self.canvas.blit(self.canvas.figure.bbox)
