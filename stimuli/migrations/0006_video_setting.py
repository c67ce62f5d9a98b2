from typing import Any

import django.core.validators
from django.db import migrations, models


def keep_earlier_setting(apps: Any, schema_editor: Any) -> None:
    """What is added to a set later must be encoded as its first videos were."""
    rendered = apps.get_model("stimuli", "Rendition").objects.filter(medium="video")
    sets = apps.get_model("stimuli", "StimulusSet").objects
    sets.filter(pk__in=rendered.values("stimulus__set")).update(video_setting="0.1")


class Migration(migrations.Migration):
    dependencies = [("stimuli", "0005_upload_paths")]
    operations = [
        migrations.AddField(
            "stimulusset", "video_setting", models.CharField(default="usual", editable=False, max_length=10)
        ),
        migrations.AlterField(
            "stimulusset",
            "trim_start_s",
            models.FloatField(
                default=0,
                help_text="Seconds to skip at the start.",
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="trim start",
            ),
        ),
        migrations.RunPython(keep_earlier_setting),
    ]
