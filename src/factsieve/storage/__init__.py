"""The database, its migrations, and model folders."""

DATABASE_FILE = "factsieve.db"
