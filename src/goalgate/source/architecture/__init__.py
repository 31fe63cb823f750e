"""The layers of a project, the parts that its classes play, and how they are wired together."""
