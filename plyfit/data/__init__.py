"""Reading, checking and selecting people's moves, and reading fits."""

from plyfit.data.dataset import Dataset, load_dataset
from plyfit.data.exclusions import Exclusions
from plyfit.data.fits import read_fits
from plyfit.data.moves import read_moves
from plyfit.data.pinned import PINNED, fetch_pinned
from plyfit.data.positions import read_positions
from plyfit.data.predictors import suited_to, with_predictors
from plyfit.data.saving import safe_name, write_csv
from plyfit.data.schema import COMPUTER, UNIT, person_of
from plyfit.data.settings import DataSettings, Source
from plyfit.data.small_tables import read_small_table
from plyfit.io.files import read_text

__all__ = [
    "COMPUTER",
    "PINNED",
    "UNIT",
    "DataSettings",
    "Dataset",
    "Exclusions",
    "Source",
    "fetch_pinned",
    "load_dataset",
    "person_of",
    "read_fits",
    "read_moves",
    "read_positions",
    "read_small_table",
    "read_text",
    "safe_name",
    "suited_to",
    "with_predictors",
    "write_csv",
]
