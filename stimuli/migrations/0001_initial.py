import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import stimuli.models.stimuli


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DetectionModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "is_simulated",
                    models.BooleanField(
                        default=False, help_text="Its predictions were made up, not detected."
                    ),
                ),
                ("detector_sha256", models.CharField(blank=True, max_length=64)),
                (
                    "trained_on",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Names of this set's stimuli that it was trained on.",
                    ),
                ),
            ],
            options={
                "verbose_name": "model",
            },
        ),
        migrations.CreateModel(
            name="Rendition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "transform",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("inversion", "Inversion"),
                            ("misalignment", "Misalignment"),
                            ("occlusion", "Occlusion"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        default=stimuli.models.stimuli.make_rendition_key, max_length=32, unique=True
                    ),
                ),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("duration_ms", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=100)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["status", "lease_until"], name="stimuli_job_status_8a6f0a_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "transform",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("inversion", "Inversion"),
                            ("misalignment", "Misalignment"),
                            ("occlusion", "Occlusion"),
                        ],
                        max_length=20,
                    ),
                ),
                ("fake_probability", models.FloatField()),
                (
                    "face_scores",
                    models.JSONField(
                        blank=True,
                        help_text="A detector's score for each face; empty if it found none.",
                        null=True,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="stimuli.detectionmodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("holder", models.CharField(db_index=True, max_length=100)),
                (
                    "prediction",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="holds",
                        to="stimuli.prediction",
                    ),
                ),
                (
                    "rendition",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="holds",
                        to="stimuli.rendition",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("is_fake", models.BooleanField()),
                (
                    "family",
                    models.CharField(
                        help_text="Shared by an original and its fakes, even if the original is absent.",
                        max_length=255,
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("trial", "Trial"), ("check", "Check"), ("example", "Example")],
                        default="trial",
                        max_length=10,
                    ),
                ),
                (
                    "group",
                    models.CharField(blank=True, help_text="A group is reported apart.", max_length=100),
                ),
                ("features", models.JSONField(blank=True, default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("ready", "Ready"), ("failed", "Failed")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why it failed, or why it lacks some transforms."),
                ),
                (
                    "left_out",
                    models.BooleanField(
                        default=False, help_text="Studies opened from now on will not show it."
                    ),
                ),
                ("origin", models.TextField(blank=True, help_text="The path that it was imported from.")),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Its copy's name in the private storage.", max_length=100
                    ),
                ),
                ("source_sha256", models.CharField(blank=True, max_length=64)),
                (
                    "original_file",
                    models.TextField(blank=True, help_text="Its original as the import named it."),
                ),
                (
                    "footage",
                    models.CharField(
                        blank=True, help_text="Shared by copies of one recording.", max_length=255
                    ),
                ),
                ("measurements", models.JSONField(blank=True, default=dict)),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="stimuli.job",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="fakes",
                        to="stimuli.stimulus",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stimuli",
            },
        ),
        migrations.AddField(
            model_name="rendition",
            name="stimulus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="renditions", to="stimuli.stimulus"
            ),
        ),
        migrations.AddField(
            model_name="prediction",
            name="stimulus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="predictions", to="stimuli.stimulus"
            ),
        ),
        migrations.CreateModel(
            name="StimulusSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "max_short_side",
                    models.PositiveSmallIntegerField(
                        default=720,
                        help_text="In pixels. Larger clips are shrunk to this; smaller ones are never enlarged.",
                        validators=[
                            django.core.validators.MinValueValidator(64),
                            django.core.validators.MaxValueValidator(1080),
                        ],
                        verbose_name="largest short side",
                    ),
                ),
                (
                    "trim_start_s",
                    models.FloatField(
                        default=0,
                        help_text="Seconds to skip in each clip.",
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="trim start",
                    ),
                ),
                (
                    "trim_length_s",
                    models.FloatField(
                        blank=True,
                        help_text="Seconds to keep. Leave it empty to keep the rest.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(600),
                        ],
                        verbose_name="trim length",
                    ),
                ),
                ("keep_sound", models.BooleanField(default=True)),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Other people who may see it.",
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "set",
            },
        ),
        migrations.AddField(
            model_name="stimulus",
            name="set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="stimuli", to="stimuli.stimulusset"
            ),
        ),
        migrations.AddField(
            model_name="detectionmodel",
            name="set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="detection_models",
                to="stimuli.stimulusset",
            ),
        ),
        migrations.CreateModel(
            name="Tracking",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("geometry", models.BinaryField()),
                ("key", models.CharField(max_length=32)),
                (
                    "stimulus",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracking",
                        to="stimuli.stimulus",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=255)),
                ("files", models.JSONField(default=dict)),
                ("remarks", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="stimuli.job",
                    ),
                ),
                (
                    "set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="stimuli.stimulusset",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="rendition",
            constraint=models.UniqueConstraint(
                fields=("stimulus", "transform"), name="one_rendition_per_transform"
            ),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(
                fields=("model", "stimulus", "transform"), name="one_prediction"
            ),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.CheckConstraint(
                condition=models.Q(("fake_probability__range", (0, 1))), name="prediction_is_a_probability"
            ),
        ),
        migrations.AddConstraint(
            model_name="stimulus",
            constraint=models.UniqueConstraint(fields=("set", "name"), name="one_stimulus_per_name"),
        ),
        migrations.AddConstraint(
            model_name="detectionmodel",
            constraint=models.UniqueConstraint(fields=("set", "name"), name="one_model_per_name"),
        ),
    ]
