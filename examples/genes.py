"""Gene expression: far more columns than rows, in correlated groups."""

from sklearn.model_selection import cross_val_score

from featsel import MRMR, FTest, chain
from featsel.datasets import make_sd
from featsel.models import LSSVM

X, y, relevant = make_sd(3, random_state=0)
print(f"{X.shape[0]} samples, {X.shape[1]:,} genes; {len(relevant)} matter, in groups of ten.")

# Every gene that differs between the classes, with 5% of false discoveries.
print("FTest(fdr=0.05) finds", FTest(fdr=0.05).fit(X, y).get_support().sum())

# A short panel without repeats.
print("MRMR(k=6) takes the groups", MRMR(k=6).fit(X, y).order_ // 10)

# The selector is inside the chain, so that it never sees the rows that score it.
print(f"Accuracy: {cross_val_score(chain(MRMR(k=6), LSSVM()), X, y).mean():.0%}")
