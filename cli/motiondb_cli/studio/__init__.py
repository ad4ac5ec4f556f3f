"""The studio: a web page, served by viser, that calls the library."""
