"""Behaviour scripts: their XML, their actions and their schedule."""
