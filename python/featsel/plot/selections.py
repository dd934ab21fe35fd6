"""Pictures of one selection or one model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve
from sklearn.utils.validation import check_is_fitted

from featsel.base.ranker import Tested
from featsel.base.selector import Selector, cut_of, result_of
from featsel.choose.select_cv import SelectCV
from featsel.choose.stability import Stability
from featsel.metrics import auc
from featsel.plot.canvas import CHOSEN, MARK, OTHER, axes, labels, legend, style
from featsel.problem.read_target import read_labels
from featsel.study import Results


def scores(selector: Selector, *, top: int = 30, ax: Any = None) -> Any:
    """The scores of a fitted selector's `top` columns, with the selected ones in colour.

    For `Probe`, or a test with a limit, a line marks where the limit falls.
    """
    ax = _bars(selector, top, ax)
    ax.set_xlabel("score")
    if isinstance(selector, Tested) and (
        reasons := result_of(selector).insignificant(cut_of(selector))
    ):
        fails = np.any(list(reasons.values()), axis=0)
        values = selector.scores_
        # A search's order is not that of its scores, so it has no such line.
        if fails.any() and values[fails].max() <= values[~fails].min(initial=np.inf):
            is_probe = hasattr(selector, "n_probes_")
            line = ax.axvline(values[fails].max(), color=MARK, linestyle="--")
            legend(ax, [line], ["probe threshold" if is_probe else "threshold"], loc="lower right")
    return ax


def stability(selector: Stability, *, top: int = 30, ax: Any = None) -> Any:
    """How often a fitted `Stability` chose its `top` columns, with its threshold."""
    if not isinstance(selector, Stability):
        raise TypeError(f"expected a fitted Stability, not {type(selector).__name__}")
    ax = _bars(selector, top, ax)
    ax.set(xlabel=f"share of subsamples (stability index {selector.stability_:.2f})", xlim=(0, 1))
    if (threshold := cut_of(selector).threshold) is not None:
        line = ax.axvline(threshold, color=MARK, linestyle="--")
        legend(ax, [line], ["threshold"], loc="lower right")
    return ax


def _bars(selector: Selector, top: int, ax: Any) -> Any:
    if not isinstance(selector, Selector):
        raise TypeError(
            f"expected one of featsel's fitted selectors, not {type(selector).__name__}"
        )
    report = selector.report()
    shown = np.argsort(report["rank"])[:top]
    values, places = report["score"][shown], np.arange(len(shown))
    ceiling = 1.2 * (np.abs(values[np.isfinite(values)]).max(initial=0) or 1)
    ax = axes(ax, 7, 1.2 + 0.2 * len(shown))
    ax.barh(
        places, values.clip(max=ceiling), color=np.where(report["selected"][shown], CHOSEN, OTHER)
    )
    for place in places[np.isinf(values)]:
        ax.text(ceiling, place, " ∞", va="center")
    ax.set_yticks(places, labels(report["name"][shown]), fontsize="small")
    ax.set(ylim=(len(shown) - 0.4, -0.6), title=report.title)
    return ax


def curve(source: SelectCV | Results, *, error: bool = False, ax: Any = None) -> Any:
    """The held-out score against the number of columns.

    `source` is a fitted `SelectCV`, drawn with its standard errors and its choice, or a study's
    `Results`, with a line for each selector. `error=True` draws 1 less the score.
    """
    if isinstance(source, Results):
        ax, (names, _, means) = axes(ax, 8, 4.5), source.means("selector", "k")
        lines, counts = [], source.means("selector", "k", "n_selected")[2]
        for at, (sizes, values) in enumerate(zip(counts, means, strict=True)):
            order = np.argsort(sizes)
            lines += ax.plot(
                sizes[order], (1 - values if error else values)[order], "o" + style(at), ms=4
            )
        legend(ax, lines, labels(names))
    elif isinstance(source, SelectCV):
        check_is_fitted(source)
        ax, values = axes(ax, 6.5, 4), 1 - source.mean_scores_ if error else source.mean_scores_
        ax.errorbar(
            source.ks_, values, source.std_errors_, fmt="o-", ms=4, color=CHOSEN, ecolor=OTHER
        )
        legend(
            ax,
            [ax.axvline(source.k_, color=MARK, linestyle="--")],
            [f"k = {source.k_}"],
            loc="best",
        )
    else:
        raise TypeError(
            f"expected a fitted SelectCV or a study's Results, not {type(source).__name__}"
        )
    ax.set(xscale="log", xlabel="columns", ylabel="held-out error" if error else "held-out score")
    ax.xaxis.set_major_formatter("{x:,g}")
    low, high = ax.get_xlim()
    ax.xaxis.set_minor_formatter("{x:,g}" if high < 12 * low else "")
    return ax


def roc(y_true: Any, outputs: Any, *, ax: Any = None) -> Any:
    """The ROC curve of outputs that speak for the later of two labels, or of a dict of them.

    With a column of outputs for each of more classes, each class has a curve against the rest.
    """
    truth, curves = read_labels(y_true, len(y_true), "roc"), {}
    for name, given in (outputs if isinstance(outputs, Mapping) else {"": outputs}).items():
        auc(y_true, given)  # Names what is wrong with them.
        columns = np.asarray(given, np.float64).reshape(len(y_true), -1)[:, -len(truth.contrasts) :]
        for place, values in zip(truth.contrasts, columns.T, strict=True):
            title = f"{name} {truth.classes[place]}" if columns.shape[1] > 1 else name
            curves[title] = truth.class_of == place, values
    is_crowded = len(curves) > 4
    ax, pairs = axes(ax, 10 if is_crowded else 5.5, 5), list(curves.values())
    lines = [ax.plot(*roc_curve(*pair)[:2], style(at))[0] for at, pair in enumerate(pairs)]
    texts = [
        f"{name} AUC {auc(*pair):.3f}" for name, pair in zip(labels(curves), pairs, strict=True)
    ]
    ax.plot([0, 1], [0, 1], ":", color=OTHER)
    ax.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    legend(ax, lines, texts, **({} if is_crowded else {"loc": "lower right"}))
    return ax
