from unittest.mock import patch

import pandas as pd
from matplotlib.layout_engine import ConstrainedLayoutEngine

from plyfit.figures.style import panels, styled
from plyfit.report.gallery import CaptionedFigure, save_gallery


def test_a_figure_is_laid_out_once_for_all_three_formats(tmp_path):
    with styled():
        figure, _ = panels(1)
    with patch.object(ConstrainedLayoutEngine, "execute") as lay_out:
        save_gallery(
            [CaptionedFigure("a", "", "", "", figure, pd.DataFrame())],
            tmp_path,
            tmp_path / "a.json",
        )
    assert lay_out.call_count == 1
    assert {path.suffix for path in tmp_path.iterdir()} == {".png", ".pdf", ".svg", ".csv", ".json"}
