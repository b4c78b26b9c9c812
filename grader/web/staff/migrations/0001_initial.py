import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("web", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="KnownTerms",
            fields=[
                ("assignment", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("terms", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="ResultSummary",
            fields=[
                (
                    "result",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="web.storedresult",
                    ),
                ),
                ("final", models.BooleanField()),
                ("content", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("kind", models.CharField(max_length=100)),
                ("group", models.CharField(default="", max_length=200)),
                ("assignment", models.CharField(default="", max_length=200)),
                ("exercise", models.CharField(default="", max_length=200)),
                ("old", models.JSONField(null=True)),
                ("new", models.JSONField(null=True)),
                ("reason", models.TextField(default="")),
                (
                    "by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="web.member"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedComment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.CharField(max_length=200)),
                ("exercise", models.CharField(max_length=200)),
                ("mistake", models.CharField(max_length=32)),
                ("text", models.TextField()),
                ("reaches_later", models.BooleanField(default=False)),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="web.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("line", models.PositiveIntegerField(null=True)),
                ("text", models.TextField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("read", models.DateTimeField(null=True)),
                ("withdrawn", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="web.member"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.storedsubmission"
                    ),
                ),
                (
                    "shared",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="staff.sharedcomment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("similarity", "Similarity"), ("upload", "Upload")], max_length=20)),
                ("assignment", models.CharField(max_length=200)),
                ("options", models.JSONField(default=dict)),
                ("asked", models.DateTimeField(default=django.utils.timezone.now)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("finished", models.DateTimeField(null=True)),
                ("fault", models.TextField(default="")),
                ("outcome", models.JSONField(default=dict)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("kind", "assignment"), name="one_task_of_a_kind")],
            },
        ),
        migrations.CreateModel(
            name="TaskFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=50)),
                ("content", models.BinaryField()),
                (
                    "task",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="staff.task"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("task", "name"), name="one_file_of_a_name")],
            },
        ),
    ]
