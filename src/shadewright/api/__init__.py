"""The Python functions, and the pipeline that they share with the command line."""
