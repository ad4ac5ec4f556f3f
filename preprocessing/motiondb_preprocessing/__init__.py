"""The offline build."""
