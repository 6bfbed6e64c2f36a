from sqlalchemy import MetaData, create_engine, inspect

source = create_engine("sqlite://")
with source.begin() as connection:
    connection.exec_driver_sql(
        """CREATE TABLE product (
    sku TEXT NOT NULL,
    price INTEGER,
    CHECK (price > 0),
    PRIMARY KEY (sku)
)"""
    )

metadata = MetaData()
metadata.reflect(source)

target = create_engine("sqlite://")
metadata.create_all(target)
assert inspect(target).get_table_names() == ["product"]
