import json
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import migrations

from lessons.runs.fields import ProgramField

MODELS = ("draft", "run", "snapshot")
BATCH = 1000


def as_files(code: str) -> str:
    return json.dumps({"main.py": code}, ensure_ascii=False, separators=(",", ":"))


def as_code(files: str) -> str:
    program = json.loads(files)
    if len(program) > 1:
        raise ValueError("A stored program has several files, and would lose all but main.py.")
    return str(program["main.py"])


def convert(change: Callable[[str], str], apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        for table in (f"runs_{model}" for model in MODELS):
            select = f"SELECT id, program FROM {table} {{}} ORDER BY id LIMIT {BATCH}"
            cursor.execute(select.format(""))
            while rows := cursor.fetchall():
                changed = [(change(text), id) for id, text in rows]
                cursor.executemany(f"UPDATE {table} SET program = %s WHERE id = %s", changed)
                cursor.execute(select.format("WHERE id > %s"), [rows[-1][0]])


class Migration(migrations.Migration):
    dependencies = [("runs", "0007_program_column")]

    operations = [
        migrations.RunPython(partial(convert, as_files), partial(convert, as_code)),
        # The column's type stays, and SQLite would copy each table to alter it.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(model, "program", ProgramField(editable=False))
                for model in MODELS
            ]
        ),
    ]
