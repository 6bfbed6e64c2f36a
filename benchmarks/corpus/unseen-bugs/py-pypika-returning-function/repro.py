from pypika import PostgreSQLQuery, Table
from pypika.functions import Upper

users = Table("users")
query = PostgreSQLQuery.into(users).insert(1, "ada").returning(Upper(users.name))
assert "RETURNING UPPER(" in query.get_sql(), query.get_sql()
