from stimuli.admin import predictions, sets

__all__ = ["predictions", "sets"]
