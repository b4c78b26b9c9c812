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
            name="GradeColumn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.CharField(max_length=200)),
                ("url", models.TextField(default="")),
                ("link", models.CharField(default="", max_length=255)),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires", models.DateTimeField()),
                ("used", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="LmsCourse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("deployment", models.CharField(max_length=255)),
                ("context", models.CharField(max_length=255)),
                ("title", models.CharField(max_length=200)),
                ("tied", models.BooleanField(default=False)),
                ("asked_by", models.CharField(default="", max_length=200)),
                ("asked", models.DateTimeField(default=django.utils.timezone.now)),
                ("roster_url", models.TextField(default="")),
                ("columns_url", models.TextField(default="")),
                ("scopes", models.JSONField(default=list)),
                ("refreshed", models.DateTimeField(null=True)),
                ("roster_read", models.DateTimeField(null=True)),
                ("problem", models.CharField(default="", max_length=50)),
                ("detail", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="SigningKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("private", models.TextField()),
                ("public", models.TextField()),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("retired", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issuer", models.CharField(max_length=255)),
                ("subject", models.CharField(max_length=255)),
                ("joined", models.BooleanField(default=False)),
                ("name", models.CharField(default="", max_length=200)),
                ("number", models.CharField(default="", max_length=200)),
                ("role", models.CharField(default="", max_length=20)),
                ("language", models.CharField(default="", max_length=2)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="identities", to="web.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("role", models.CharField(default="", max_length=20)),
                ("listed_as", models.CharField(default="", max_length=20)),
                ("launched", models.DateTimeField(null=True)),
                (
                    "identity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="enrolments", to="lti.identity"
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="enrolments", to="lti.lmscourse"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("points", models.FloatField(null=True)),
                ("maximum", models.FloatField(default=0)),
                ("comment", models.TextField(default="")),
                ("settled", models.BooleanField(default=True)),
                ("timestamp", models.DateTimeField(null=True)),
                ("due", models.DateTimeField(db_index=True, null=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("refusals", models.PositiveSmallIntegerField(default=0)),
                ("problem", models.CharField(default="", max_length=50)),
                ("detail", models.TextField(default="")),
                (
                    "column",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="lti.gradecolumn"
                    ),
                ),
                (
                    "identity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="lti.identity"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Launch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("nonce", models.CharField(max_length=64, unique=True)),
                ("made", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("browser", models.CharField(max_length=64)),
                ("ticket", models.CharField(db_index=True, default="", max_length=64)),
                ("assignment", models.CharField(default="", max_length=200)),
                (
                    "enrolment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="lti.enrolment"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="gradecolumn",
            name="course",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="columns", to="lti.lmscourse"
            ),
        ),
        migrations.CreateModel(
            name="Platform",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("issuer", models.CharField(max_length=255)),
                ("client_id", models.CharField(max_length=255)),
                ("login_url", models.TextField()),
                ("token_url", models.TextField()),
                ("keys_url", models.TextField()),
                ("audience", models.TextField(default="")),
                ("deployments", models.JSONField(default=list)),
                ("refused_deployment", models.CharField(default="", max_length=255)),
                ("other_origins", models.JSONField(default=list)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("paused_until", models.DateTimeField(null=True)),
                ("problem", models.CharField(default="", max_length=50)),
                ("detail", models.TextField(default="")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "client_id"), name="one_platform_for_a_client")
                ],
            },
        ),
        migrations.AddField(
            model_name="lmscourse",
            name="platform",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="courses", to="lti.platform"
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("issuer", "subject"), name="one_identity"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("column", "identity"), name="one_delivery"),
        ),
        migrations.AddConstraint(
            model_name="enrolment",
            constraint=models.UniqueConstraint(fields=("course", "identity"), name="one_enrolment"),
        ),
        migrations.AddConstraint(
            model_name="lmscourse",
            constraint=models.UniqueConstraint(fields=("platform", "deployment", "context"), name="one_lms_course"),
        ),
    ]
