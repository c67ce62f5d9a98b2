from typing import Any, Self

from django.conf import settings
from django.db import models


class Owned(models.Model):
    """Something that only its owner, the people added to it and superusers may see."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    members = models.ManyToManyField(
        settings.AUTH_USER_MODEL, blank=True, related_name="+", help_text="Other people who may see it."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def visible_to(cls, user: Any) -> models.QuerySet[Self]:
        everything = cls._default_manager.all()
        if user.is_superuser:
            return everything
        return everything.filter(models.Q(owner=user) | models.Q(pk__in=everything.filter(members=user)))
