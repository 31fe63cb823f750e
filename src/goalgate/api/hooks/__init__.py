"""What the hooks decide before an agent's edit, after it, and when the agent stops."""
