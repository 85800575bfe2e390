"""`python -m plyfit.likelihood MODEL FOLDER` learns shipped weights again, working in FOLDER."""

import logging
import os
import sys
from pathlib import Path

import numpy as np

from plyfit.io.progress import progress_bar
from plyfit.likelihood import network, shipped
from plyfit.likelihood.learning import learn
from plyfit.likelihood.learnt import LearntLikelihood
from plyfit.likelihood.prior import Prior
from plyfit.likelihood.recipe import Recipe
from plyfit.models.builtin import BUILT_IN, MAIN
from plyfit.models.priors import LOADINGS

if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("plyfit").setLevel(logging.INFO)
    name, folder, threads = sys.argv[1], Path(sys.argv[2]), os.cpu_count() or 1
    rounds = shipped.ROUNDS[name]
    with progress_bar("Learning") as progress:
        if name == MAIN.name:
            design, prior = shipped.design(), Prior.of(MAIN.parameters, MAIN.prior, LOADINGS)
            rng = np.random.default_rng(shipped.SEED)
            start = LearntLikelihood(network.initial_weights(len(design.prior), rng), design.prior)
            learnt = learn(start, design, prior, rounds, 0, shipped.SEED, folder, threads, progress)
        else:
            learnt = Recipe.of(BUILT_IN[name], {}).learnt(rounds, 0, folder, threads, progress)
    learnt.save(shipped.weights_of(name))
