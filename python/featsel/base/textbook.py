"""The option that turns a selector's corrections off."""

from featsel.runtime.parameters import estimator


@estimator
class Corrected:
    """A selector whose default departs from its published formula, where that lets noise win.

    Parameters
    ----------
    textbook : bool, default=False
        Follow the published formula exactly, without featsel's corrections to it.
    """

    textbook: bool = False


class Joint(Corrected):
    """A selector that judges columns together. It runs without copies, which then rank last."""
