"""Alembic runs this file, on the connection and in the transaction that `bring_up_to_date` gives it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
