"""ADF's management API, as Azure's own clients speak it. Any factory in a path is this one."""
