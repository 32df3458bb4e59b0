"""One module for each type of trigger."""
