"""A module for each command. Each imports the library inside its function, so help is quick."""
