from dataclasses import dataclass

import numpy as np

from dpcomp.algorithms.ensembles.common.direct import DirectClassifier
from dpcomp.algorithms.records import Records
from dpcomp.privacy.budget import Budget
from dpcomp.privacy.noise import Floats, Stream


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(DirectClassifier):
    """Private naive Bayes (Vaidya, Shafiq, Basu and Hong, Web Intelligence 2013), on bins.

    All of epsilon goes to the count of each feature in each class. With A attributes a record
    changes A of them by one, so the noise has scale A/ε. The rest is post-processing.
    """

    name = "naive-bayes"
    summary = "The curator adds noise to each feature's counts by class, and publishes naive Bayes."
    citation = "Vaidya, Shafiq, Basu and Hong, Web Intelligence 2013"

    def train(self, records: Records, budget: Budget, stream: Stream) -> Floats:
        sizes = self.sizes(records.attributes)
        scale = len(sizes) / budget.spend_rest("counts")
        features = self.features(records.attributes, records.values)
        counts = np.asarray(features.T @ np.eye(records.classes)[records.labels])
        noisy = stream.measure(counts, scale)
        starts = sizes.cumsum() - sizes
        # Each attribute gives the classes' sizes, the more exactly the fewer features it has.
        classes = np.average(np.add.reduceat(noisy, starts), axis=0, weights=1 / sizes)
        smooth = noisy.clip(min=0) + (1 + scale) / 2
        likelihoods = smooth / np.add.reduceat(smooth, starts).repeat(sizes, axis=0)
        return np.asarray(np.log(likelihoods) + np.log(classes.clip(min=1)) / len(sizes))

    def passes(self) -> float:
        return 1
