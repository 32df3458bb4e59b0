"""Starting and stopping triggers, firing them, and their history."""
