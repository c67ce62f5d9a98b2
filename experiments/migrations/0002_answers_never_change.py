from typing import Any

from django.db import migrations

# SQLite drops the trigger whenever a migration rebuilds the table, so such a migration must make it again.
STATEMENTS = {
    "sqlite": [
        "CREATE TRIGGER answers_never_change BEFORE UPDATE ON experiments_answer "
        "BEGIN SELECT RAISE(ABORT, 'A stored answer never changes.'); END"
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION refuse_changed_answer() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'A stored answer never changes.'; END $$",
        "CREATE TRIGGER answers_never_change BEFORE UPDATE ON experiments_answer "
        "FOR EACH ROW EXECUTE FUNCTION refuse_changed_answer()",
    ],
}


def refuse_changes(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0001_initial")]
    operations = [migrations.RunPython(refuse_changes)]
