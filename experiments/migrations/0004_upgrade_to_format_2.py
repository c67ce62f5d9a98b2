import secrets
from typing import Any

from django.db import migrations

from experiments.protocol.upgrade import upgrade_format_1


def upgrade_studies(apps: Any, schema_editor: Any) -> None:
    """A study's row takes format 2. Its protocols stay as they are, and gain their stimuli's features."""
    protocols = apps.get_model("experiments", "Protocol").objects
    for study in apps.get_model("experiments", "Study").objects.all():
        upgraded = upgrade_format_1({"factors": study.factors, "steps": study.steps})
        study.factors, study.steps = upgraded["factors"], upgraded["steps"]
        study.save(update_fields=["factors", "steps"])
        features = {name: each for name, each in study.set.stimuli.values_list("name", "features") if each}
        followed = {study.protocol_id, *study.participants.values_list("protocol", flat=True).distinct()}
        protocols.filter(pk__in=followed - {None}).update(features=features)


def upgrade_participants(apps: Any, schema_editor: Any) -> None:
    people = apps.get_model("experiments", "Participant").objects
    answers = apps.get_model("experiments", "Answer").objects
    for person in people.filter(has_ended=False).exclude(first_fake_percent=None).iterator():
        last = answers.filter(participant=person).order_by("-step").first()
        if last and last.position and not last.skipped and _trial_goes_on(person, last):
            person.memory = {"verdicts": [["slider", person.first_fake_percent, person.first_fake_percent]]}
            person.save(update_fields=["memory"])
    skipped_check = answers.filter(role="check", kind="single", skipped=True).values("participant")
    people.filter(pk__in=skipped_check).update(passed_check=False)
    # The hash of a short recruiter id gives the id away, and the length of an erased one is not known.
    for pk in list(people.filter(status="withdrawn").values_list("pk", flat=True)):
        people.filter(pk=pk).update(identity=secrets.token_urlsafe(24))


def _trial_goes_on(person: Any, last: Any) -> bool:
    return person.last_step == f"trial {last.position}"


class Migration(migrations.Migration):
    dependencies = [("experiments", "0003_blocks_and_sessions")]
    operations = [migrations.RunPython(upgrade_studies), migrations.RunPython(upgrade_participants)]
