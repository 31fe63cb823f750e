"""Small faults in the changed code, and the runs that show whether the tests notice them."""
