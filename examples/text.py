"""Sparse text: which of many words tell two topics apart? The documents are made up."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from featsel import CMIM, SelectCV, chain

rng = np.random.default_rng(0)
TOPICS = {"sport": "goal match coach league referee", "food": "oven flour recipe simmer spice"}
topics = rng.choice(list(TOPICS), 2000)
documents = [
    " ".join([*(f"w{n}" for n in rng.zipf(1.3, 60)), *rng.choice(TOPICS[topic].split(), 2)])
    for topic in topics
]

model = chain(TfidfVectorizer(), SelectCV(CMIM(), LinearSVC()), LinearSVC())
model.fit(documents[:1500], topics[:1500])
print(f"Of {len(model[0].vocabulary_):,} words, it keeps", *model[:-1].get_feature_names_out())
print(f"Accuracy on new documents: {model.score(documents[1500:], topics[1500:]):.0%}")
