"""The database: SQLModel tables, migrations and queries."""
