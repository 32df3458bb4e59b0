"""Pipeline tests: small files that run a pipeline on scratch data, in virtual time."""
