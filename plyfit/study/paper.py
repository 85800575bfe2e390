"""What the paper's rules need of a study. Making the plan finds what is missing."""

from collections.abc import Mapping

from plyfit.paper.published import HUMAN_VS_HUMAN, MAIN
from plyfit.study.plan import Study

ILLUSTRATED_LESIONS = ("no_tree", "no_feature_drop")
BEST_FITS = "results/statistics/best_fits.parquet"
"""The paper published best fits, so its numbers are never set against posterior medians."""


class PaperPlan:
    """Which of the paper's figures a study can have, and the refits that they use."""

    def __init__(self, study: Study) -> None:
        config = study.config
        people = [name for name, unit in study.units.items() if unit.experiment == HUMAN_VS_HUMAN]
        predicted = config.statistics.predict or [HUMAN_VS_HUMAN]
        needs = {
            f"`- published: {HUMAN_VS_HUMAN}` under `data.sources`": bool(people),
            f"`{MAIN}` under `models`": MAIN in study.models,
            f"`{MAIN}` under `statistics.models`": MAIN in (config.statistics.models or [MAIN]),
            f"`{HUMAN_VS_HUMAN}` under `statistics.predict`": HUMAN_VS_HUMAN in predicted,
            "`statistics.positions: paper`": config.statistics.positions == "paper",
            "`cross_validate: true`": config.cross_validate,
        }
        if missing := [need for need, is_met in needs.items() if not is_met]:
            cause = f"the paper's figures need {' and '.join(missing)}, as in config/paper.yaml"
            raise config.error(["paper"], cause)

        self.refits = ["results/checks/paper.parquet"] if MAIN in study.fitted_models else []
        """A second fit of each human-vs-human participant, unless the first was given."""

        people_table = {"participants": BEST_FITS}
        fits = {"fits": "results/fits.parquet"}
        predictions = {"predictions": f"results/statistics/{MAIN}/predictions.parquet"}
        summaries = {"summaries": f"results/statistics/{MAIN}/summaries.parquet"}
        self.figures: dict[str, Mapping[str, str | list[str]]] = {
            "figure_1": {},
            "figure_2": people_table | predictions,
            "figure_3": people_table,
            "extended_1": fits,
            "extended_2": fits | {"refits": self.refits},
            "extended_3": summaries,
            "extended_4": summaries,
        }
        """The tables that each is drawn from."""
        if lesions := [name for name in ILLUSTRATED_LESIONS if name in study.models]:
            lesioned = [f"results/paper/predictions/{name}.parquet" for name in lesions]
            self.figures["extended_5"] = predictions | {"lesioned": lesioned}
