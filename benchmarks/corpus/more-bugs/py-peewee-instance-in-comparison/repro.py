from peewee import CharField, Model, SqliteDatabase

db = SqliteDatabase(":memory:")


class Country(Model):
    code = CharField(primary_key=True)
    name = CharField()

    class Meta:
        database = db

    def __str__(self):
        return self.name


db.create_tables([Country])
norway = Country.create(code="NO", name="Norway")

assert Country.get(Country.code == norway).name == "Norway"
