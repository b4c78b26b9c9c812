import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Group",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="StoredEdition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stamp", models.CharField(max_length=100)),
                ("content", models.BinaryField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("problems", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("identifier", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "role",
                    models.CharField(
                        choices=[("student", "Student"), ("assistant", "Assistant"), ("teacher", "Teacher")],
                        default="student",
                        max_length=20,
                    ),
                ),
                ("language", models.CharField(default="", max_length=2)),
                ("active", models.BooleanField(default=True)),
                ("added", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="members", to="web.group"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Credential",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("link", "Link"), ("token", "Token")], max_length=10)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("issued", models.DateTimeField(default=django.utils.timezone.now)),
                ("used", models.DateTimeField(null=True)),
                ("withdrawn", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="credentials", to="web.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.CharField(max_length=200)),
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
            name="StoredSubmission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.CharField(max_length=200)),
                ("exercise", models.CharField(max_length=200)),
                ("received", models.DateTimeField(default=django.utils.timezone.now)),
                ("origin", models.CharField(default="site", max_length=20)),
                ("name", models.CharField(max_length=200)),
                ("size", models.PositiveIntegerField()),
                ("packed", models.BinaryField()),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="web.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("in_force", models.BooleanField(default=False)),
                ("digest", models.CharField(max_length=100)),
                ("version", models.CharField(max_length=100)),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("status", models.CharField(max_length=20)),
                ("score", models.FloatField(null=True)),
                ("max_score", models.FloatField()),
                ("share", models.FloatField(null=True)),
                ("explained", models.BooleanField(default=False)),
                ("done", models.BooleanField(default=False)),
                ("json", models.TextField()),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="web.storedsubmission"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.CharField(max_length=200)),
                ("exercise", models.CharField(default="", max_length=200)),
                ("score", models.FloatField(null=True)),
                ("comment", models.TextField(default="")),
                ("due", models.DateTimeField(null=True)),
                ("accept_late", models.BooleanField(default=False)),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="web.member"
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="web.group"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="web.member",
                    ),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="web.storedsubmission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="QueuedJob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=50)),
                ("arguments", models.JSONField(default=dict)),
                ("attachment", models.BinaryField(default=b"")),
                ("key", models.CharField(db_index=True, default="", max_length=200)),
                ("priority", models.SmallIntegerField()),
                ("rank", models.DateTimeField(default=django.utils.timezone.now)),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                ("holder", models.CharField(default="", max_length=32)),
                ("held_until", models.DateTimeField(db_index=True, null=True)),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                (
                    "member",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.member"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["priority", "rank", "id", "member", "held_until"], name="job_order")],
            },
        ),
        migrations.AddIndex(
            model_name="storedsubmission",
            index=models.Index(fields=["member", "received"], name="web_storeds_member__fbfab2_idx"),
        ),
        migrations.AddIndex(
            model_name="storedsubmission",
            index=models.Index(fields=["assignment", "exercise"], name="web_storeds_assignm_697e76_idx"),
        ),
        migrations.AddConstraint(
            model_name="storedresult",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_force", True)), fields=("submission",), name="one_in_force"
            ),
        ),
        migrations.AddConstraint(
            model_name="storeddecision",
            constraint=models.CheckConstraint(
                condition=models.Q(("member__isnull", True), ("group__isnull", True), _connector="XOR"),
                name="member_or_group",
            ),
        ),
    ]
