"""From a config to tasks, through the stages, to stored results."""
