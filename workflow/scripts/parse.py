import pandas as pd

from plyfit.data import DataSettings, load_dataset
from plyfit.fitting import FitSettings, assign_folds
from plyfit.formula import Variable
from plyfit.study.job import Job
from plyfit.study.units import split_units


def main(
    job: Job,
    data: DataSettings,
    folds: FitSettings,
    predictors: list[Variable],
    columns: list[str],
) -> None:
    moves = load_dataset(data, job.board, predictors=predictors).moves
    units = (rows.assign(unit_version=unit.version) for unit, rows in split_units(moves, columns))
    job.write("fitted", pd.concat(units))
    job.write("moves", assign_folds(moves, folds, job.seed))
