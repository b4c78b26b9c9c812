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
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("assignment", models.CharField(max_length=200)),
                ("exercise", models.CharField(max_length=200)),
                ("saved", models.DateTimeField(default=django.utils.timezone.now)),
                ("key", models.CharField(max_length=40)),
                ("edit", models.PositiveIntegerField()),
                ("work", models.TextField()),
                (
                    "member",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.member"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tryout",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made", models.DateTimeField(default=django.utils.timezone.now)),
                ("transcript", models.TextField(default="")),
                (
                    "member",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.member"),
                ),
            ],
        ),
    ]
