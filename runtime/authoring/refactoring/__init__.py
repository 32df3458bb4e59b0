"""Changes of shape that keep a pipeline's meaning, and give plain ADF."""
