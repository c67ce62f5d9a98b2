from stimuli.admin import sets

__all__ = ["sets"]
