"""The versions of the factory that triggers and published runs use."""
