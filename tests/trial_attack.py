"""A plain membership attack, built from scikit-learn alone, which ours must keep up with."""

from itertools import combinations

import numpy as np
import pandas as pd
from cheats import rank_points
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import NearestNeighbors

from synthboard.tabular.dataset import plain_frame


def distance_signals(train, synthetic, holdout):
    """To the samples, to other real rows, and their ratio, for 1 and 5 neighbours."""
    members, others, made = rank_points(train, holdout, synthetic)
    real = np.vstack([members, others])
    to_made = NearestNeighbors(n_neighbors=5).fit(made).kneighbors(real)[0]
    to_real = NearestNeighbors(n_neighbors=5).fit(real).kneighbors()[0]
    for count in (1, 5):
        near, crowd = (gaps[:, :count].mean(axis=1) for gaps in (to_made, to_real))
        yield from (near, crowd, near / (crowd + 1e-9))


def fragment_signals(train, synthetic, holdout):
    """For each column and pair, the share of the rows with a person's values that are samples."""
    frame = pd.concat([plain_frame(table.frame) for table in (train, holdout, synthetic)])
    is_made = pd.Series(np.arange(len(frame)) >= len(train) + len(holdout))
    codes = {name: pd.factorize(frame[name])[0] for name in frame}
    for names in (*combinations(frame, 1), *combinations(frame, 2)):
        yield is_made.groupby([codes[name] for name in names]).transform("mean")[~is_made]


def trial_auc(train, synthetic, holdout):
    """Boosted trees learn on half of the real rows and score the others, both ways."""
    tables = train, synthetic, holdout
    signals = np.column_stack([*distance_signals(*tables), *fragment_signals(*tables)])
    is_member = np.arange(len(signals)) < len(train)
    model = HistGradientBoostingClassifier(max_iter=60, max_depth=3, random_state=0)
    halves = StratifiedKFold(2, shuffle=True, random_state=0)
    scores = cross_val_predict(model, signals, is_member, cv=halves, method="predict_proba")
    return roc_auc_score(is_member, scores[:, 1])
