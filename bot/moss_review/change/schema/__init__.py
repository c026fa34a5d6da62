"""What a change does to the database schema, and which queries it leaves behind."""
