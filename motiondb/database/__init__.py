"""The feature database: frames, features, the transition graph and their file."""
