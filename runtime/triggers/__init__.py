"""When a trigger fires and what it passes to its pipelines. Nothing here keeps state or reads the clock."""
