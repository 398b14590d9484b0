from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import JSON, create_engine, text

from storage.migrations.steps_0003 import records


def test_the_columns_of_earlier_imports_become_records_where_they_are_constant():
    with create_engine("sqlite://").begin() as connection:
        run = connection.exec_driver_sql
        run("CREATE TABLE collections (id)")
        run("CREATE TABLE cultivars (id)")
        run("INSERT INTO cultivars VALUES (1), (2)")
        run("CREATE TABLE photos (collection_id, cultivar_id, removal_id, columns)")
        photos = [
            (1, '{"Flower": "white", "Height": "50", "Date": "May"}'),
            (1, '{"Flower": "NA", "Height": "60", "Date": "May"}'),
            (2, '{"Flower": "purple", "Height": "70"}'),
            (2, None),
        ]
        run("INSERT INTO photos VALUES (1, ?, NULL, ?)", photos)
        with Operations.context(MigrationContext.configure(connection)):
            records.upgrade()
        traits = connection.scalars(text("SELECT traits FROM cultivars").columns(traits=JSON))
        assert list(traits) == [{"Flower": "white"}, {"Flower": "purple"}]
