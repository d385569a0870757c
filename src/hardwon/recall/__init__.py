"""Bringing back what bears on a task, and taking in what the agent concludes from one."""
