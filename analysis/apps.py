from django.apps import AppConfig
from django.db.models.signals import post_delete


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.exports import drop_exports, remove_file
        from experiments.runs.leaving import participant_erased

        participant_erased.connect(drop_exports)
        post_delete.connect(remove_file, self.get_model("Export"))
